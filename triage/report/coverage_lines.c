// The ISA coverage of a run, as text.
#include "triage/report/report.h"

typedef struct {
  wf_buffer *out; // NULL where only the sum is wanted
  wf_buffer lacking;
  const wf_gpu *gpu;
  size_t gpus;
  wf_format_coverage sum;
} coverage_lines;

static void put_sum(wf_buffer *out, const wf_format_coverage *sum) {
  size_t permille = 1000 * sum->points / (sum->all_points + !sum->all_points); // never rounded up to 100%
  wf_buffer_printf(out, "%zu of %zu opcodes and forms, %zu.%zu%% of their operand classes and modifiers",
                   sum->pairs, sum->all_pairs, permille / 10, permille % 10);
}

static void end_gpu(coverage_lines *coverage_lines) {
  if (!coverage_lines->gpu || !coverage_lines->out) return;
  wf_buffer_printf(coverage_lines->out, "Coverage of %s: ", coverage_lines->gpu->name);
  put_sum(coverage_lines->out, &coverage_lines->sum);
  wf_buffer_printf(coverage_lines->out, ", %zu rules\n", coverage_lines->sum.rules.count);
  if (coverage_lines->lacking.size)
    wf_buffer_printf(coverage_lines->out, "    lacking:%s\n", coverage_lines->lacking.data + 1);
  coverage_lines->lacking.size = 0;
  wf_names_free(&coverage_lines->sum.rules);
  coverage_lines->sum = (wf_format_coverage){0};
}

static void add_format(void *context, const wf_gpu *gpu, const wf_format_coverage *format) {
  coverage_lines *to = context;
  size_t classes = format->all_points - format->points;
  if (gpu != to->gpu) end_gpu(to), to->gpus++;
  to->gpu = gpu;
  to->sum.pairs += format->pairs, to->sum.all_pairs += format->all_pairs;
  to->sum.points += format->points, to->sum.all_points += format->all_points;
  if (!to->out) return;
  wf_names_add_all(&to->sum.rules, &format->rules);
  if (!classes) return;
  wf_buffer_printf(&to->lacking, ", %s ", format->name);
  if (format->missing.count)
    wf_buffer_printf(&to->lacking, "%zu form%s and ", format->missing.count,
                     wf_plural(format->missing.count));
  wf_buffer_printf(&to->lacking, "%zu class%s", classes, classes == 1 ? "" : "es");
}

void wf_put_coverage(wf_buffer *out, wf_results *results, bool by_gpu) {
  if (!results->coverage) return;
  coverage_lines lines = {.out = by_gpu ? out : NULL};
  wf_coverage_visit(results->coverage, add_format, &lines);
  end_gpu(&lines);
  wf_buffer_free(&lines.lacking);
  if (!by_gpu && lines.gpus) {
    if (lines.gpus == 1) wf_buffer_printf(out, "Coverage of %s: ", lines.gpu->name);
    if (lines.gpus > 1) wf_buffer_printf(out, "Coverage of %zu GPUs: ", lines.gpus);
    put_sum(out, &lines.sum);
    wf_buffer_text(out, "\n");
  }
  size_t last = results->growth_count;
  while (last > 1 && results->growth[last - 2].points == results->growth[last - 1].points) last--;
  if (by_gpu && last > 1)
    wf_buffer_printf(out, "Coverage last grew after %.0f of %.0f s.\n", results->growth[last - 1].seconds,
                     results->growth[results->growth_count - 1].seconds);
}
