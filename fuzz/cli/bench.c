#include <stdlib.h>

#include "fuzz/bench/bench.h"
#include "fuzz/cli/cli.h"
#include "triage/store/json.h"

#define DEFAULT_CPU "gfx1030"
#define DEFAULT_SECONDS 60
#define MOST_SECONDS 3600

static double ratio_of(const wf_figure *figure) { return figure->rate / figure->peer_rate; }

static void write_text(const wf_bench *bench, wf_buffer *out) {
  if (bench->llvm->coverage)
    wf_buffer_printf(out, "Instrumented LLVM %s, %.0f s for each search; lines and edges are counts\n\n",
                     bench->llvm->version, bench->seconds);
  else
    wf_buffer_printf(out,
                     "%s against LLVM %s, %zu instructions in each input; rates per second of one core\n\n",
                     bench->machine->cpu, bench->llvm->version, wf_bench_size(bench));
  wf_buffer_printf(out, "%-22s %-12s %11s  %-13s %11s %7s %7s\n", "Work", "Input", "Rate", "Peer",
                   "Peer's rate", "Ratio", "Target");
  for (const wf_figure *each = bench->figures; each < bench->figures + bench->figure_count; each++)
    wf_buffer_printf(out, "%-22s %-12s %11.0f  %-13s %11.0f %7.2f %7.2f  %s\n", each->work, each->input,
                     each->rate, each->peer, each->peer_rate, ratio_of(each), each->target,
                     each->target <= 0                ? ""
                     : ratio_of(each) >= each->target ? "holds"
                                                      : "short");
  if (!bench->llvm->coverage)
    wf_buffer_printf(out, "\ndis --hex is %.1f MB resident; the target is under %.0f MB\n",
                     (double)bench->start_up_bytes / 1e6, WF_BENCH_RESIDENT_LIMIT / 1e6);
}

static void write_json(const wf_bench *bench, wf_buffer *out) {
  json_t *root = json_object();
  wf_json_set_count(root, "format", WF_JSON_FORMAT);
  wf_json_set_text(root, "cpu", bench->machine->cpu);
  wf_json_set_text(root, "features", bench->machine->features);
  wf_json_set_text(root, "llvm", bench->llvm->version);
  wf_json_set_count(root, "instructions", wf_bench_size(bench));
  wf_json_set_count(root, "resident_bytes", bench->start_up_bytes);
  wf_json_set_count(root, "resident_limit", WF_BENCH_RESIDENT_LIMIT);
  json_t *figures = wf_json_set(root, "figures", json_array());
  for (const wf_figure *each = bench->figures; each < bench->figures + bench->figure_count; each++) {
    json_t *figure = wf_json_set(figures, NULL, json_object());
    wf_json_set_text(figure, "id", each->id);
    wf_json_set_text(figure, "input", each->input);
    wf_json_set_text(figure, "unit", each->unit);
    wf_json_set_text(figure, "peer", each->peer);
    wf_json_set_text(figure, "peer_unit", each->peer_unit);
    (void)wf_json_set(figure, "rate", json_real(each->rate));
    (void)wf_json_set(figure, "peer_rate", json_real(each->peer_rate));
    (void)wf_json_set(figure, "ratio", json_real(ratio_of(each)));
    (void)wf_json_set(figure, "target", json_real(each->target));
    (void)wf_json_set(figure, "holds", json_boolean(ratio_of(each) >= each->target));
  }
  wf_json_dump(root, JSON_INDENT(2) | JSON_REAL_PRECISION(6), out);
}

wf_exit run_bench(const arguments *given) {
  static const char *const formats[] = {"text", "json"};
  if (getenv(WF_SLOW_SUBJECT_VARIABLE)) return wf_serve_slowly(), WF_EXIT_CLEAN;
  bool as_json = choice_option(given, OPTION_FORMAT, formats, WF_COUNT(formats));
  arguments settled = *given;
  if (!VALUE(given, CPU)) VALUE(&settled, CPU) = DEFAULT_CPU;
  wf_bench bench = {.machine = machine_option(&settled),
                    .seconds = seconds_option(given, OPTION_TIME, DEFAULT_SECONDS)};
  if (bench.seconds <= 0 || bench.seconds > MOST_SECONDS)
    wf_die(WF_EXIT_BAD_INPUT, "bench takes a --time above 0 and up to %d", MOST_SECONDS);
  bench.depth = depth_option(given, bench.seconds < DEFAULT_SECONDS ? WF_OPCODES : WF_BROAD);
  if (!wf_family_of(bench.machine->target.gpu)->has_llvm_mc)
    wf_die(WF_EXIT_BAD_INPUT, "bench is for GCN GPUs: LLVM has no disassembler for %s", bench.machine->cpu);
  bench.llvm = subject_option(given, OPTION_SUBJECT, "llvm");
  if (!bench.llvm->tool) wf_die(WF_EXIT_BAD_INPUT, "bench takes an LLVM as --subject, such as llvm:22");
  if (bench.llvm->coverage)
    wf_bench_run_inside(&bench, VALUE(given, CPU));
  else
    wf_bench_run(&bench, given->paths, given->path_count);
  wf_buffer text = {0};
  (as_json ? write_json : write_text)(&bench, &text);
  print_text(&text);
  wf_subject_close(bench.llvm);
  free(bench.figures);
  return WF_EXIT_CLEAN;
}
