#include "oracles/kernels/options.h"

#include <strings.h>

#define HSA "-amd-amdhsa"
#define PAL "-amd-amdpal"
#define MESA "-mesa-mesa3d"

static bool has_any(wf_span text, const char *const *parts, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (wf_span_find(text, parts[i])) return true;
  return false;
}

bool wf_is_harmless_option(wf_span word) {
  static const char *const parts[] = {"/",      "%",         "output",  "file",       "load=",  "plugin",
                                      "dump",   "-dot-",     "-view-",  "-stop",      "-start", "-print",
                                      "-debug", "-run-pass", "-passes", "-time-trace"};
  return wf_span_starts(word, "-") && !has_any(word, parts, WF_COUNT(parts)) && !wf_span_starts(word, "-o") &&
         !wf_span_starts(word, "--o") && !wf_span_is(word, "-load") && !wf_span_is(word, "--load");
}

static void add_feature(wf_buffer *list, const char *sign, wf_span name) {
  if (name.size) wf_buffer_printf(list, "%s%s%.*s", list->size ? "," : "", sign, WF_SPAN_ARGS(name));
}

void wf_put_mode_features(wf_buffer *out, wf_span features) {
  while (features.size) {
    wf_span each = wf_span_cut(&features, ',');
    if (wf_span_find(each, "wavefrontsize") || wf_span_find(each, "real-true16"))
      add_feature(out, strchr("+-", *each.data) ? "" : "+", each);
  }
}

static bool includes_files(wf_span source) {
  for (const char *dot = NULL; (dot = wf_span_find(source, "."));
       source = wf_span_after(source, (size_t)(dot - source.data) + 1)) {
    size_t left = source.size - (size_t)(dot - source.data);
    if ((left >= strlen(".include") && !strncasecmp(dot, ".include", strlen(".include"))) ||
        (left >= strlen(".incbin") && !strncasecmp(dot, ".incbin", strlen(".incbin"))))
      return true;
  }
  return false;
}

// What follows the architecture in the triple that comes after `mark`, as in `target triple = "amdgcn--"`.
static bool find_system(wf_span text, const char *mark, wf_span *out) {
  const char *start = wf_span_find(text, mark);
  if (!start) return false;
  text = wf_span_after(text, (size_t)(start - text.data) + strlen(mark));
  size_t first = 0, end = 0, dashes = 0;
  for (; end < text.size && !strchr("\" \n", text.data[end]) && (dashes += text.data[end] == '-') < 3; end++)
    if (!dashes) first = end + 1;
  *out = (wf_span){text.data + first, end - first};
  return true;
}

// Each system has directives and predefined symbols that the others lack. The first row that matches counts.
static const struct {
  const char *mark, *system;
} marks[] = {{".amdhsa_", HSA},
             {".amdgcn.", HSA},
             {".amdgpu_metadata", HSA},
             {".amdgpu_pal_metadata", PAL},
             {".amd_amdgpu_pal_metadata", PAL},
             {".amd_kernel_code_t", MESA},
             {".amd_amdgpu_isa", MESA},
             {".option.machine_version", MESA},
             {".kernel.", MESA}};

// A name such as llvm.amdgcn.lds does not start with `.amdgcn.`.
static bool has_name_starting(wf_span source, const char *start) {
  const char *found = NULL;
  for (wf_span rest = source; (found = wf_span_find(rest, start));
       rest = wf_span_after(rest, (size_t)(found - rest.data) + 1))
    if (found == source.data || !wf_is_in_word(found[-1])) return true;
  return false;
}

static wf_span system_of_source(wf_span source) {
  wf_span system;
  if (find_system(source, ".amdgcn_target \"", &system) || find_system(source, ".amd_amdgpu_isa \"", &system))
    return system;
  for (size_t i = 0; i < WF_COUNT(marks); i++)
    if (has_name_starting(source, marks[i].mark)) return wf_span_of(marks[i].system);
  return wf_span_of(HSA);
}

wf_system wf_system_of(wf_span source) {
  wf_span rest = system_of_source(source);
  (void)wf_span_cut(&rest, '-'), (void)wf_span_cut(&rest, '-');
  return wf_span_starts(rest, "amdhsa")   ? WF_HSA
         : wf_span_starts(rest, "amdpal") ? WF_PAL
         : wf_span_starts(rest, "mesa3d") ? WF_MESA
                                          : WF_NO_SYSTEM;
}

bool wf_mixes_systems(wf_span source) {
  bool is_for_hsa = wf_system_of(source) == WF_HSA;
  for (size_t i = 0; i < WF_COUNT(marks); i++)
    if (!strcmp(marks[i].system, HSA) != is_for_hsa && has_name_starting(source, marks[i].mark)) return true;
  return false;
}

static const char *keep(wf_buffer *text, wf_arena *arena) {
  const char *kept = wf_arena_copy(arena, wf_buffer_span(text)).data;
  wf_buffer_free(text);
  return kept;
}

const char *wf_read_tool_options(const wf_case *one, const char *features, wf_arena *arena,
                                 wf_tool_options *out) {
  wf_buffer all = {0}, mode = {0}, others = {0};
  wf_span settings = wf_span_of(one->machine->cpu), text = one->input, system = {0},
          line = wf_span_cut(&text, '\n');
  const char *obstacle = includes_files(one->input) ? "it includes other files" : NULL;
  if (strcmp(features, "-") != 0) add_feature(&all, "", wf_span_of(features));
  for ((void)wf_span_cut(&settings, ':'); settings.size;) {
    wf_span each = wf_span_cut(&settings, ':');
    if (each.size)
      add_feature(&all, each.data[each.size - 1] == '-' ? "-" : "+", wf_span_first(each, each.size - 1));
  }
  if (one->verb == WF_FILE) system = system_of_source(one->input);
  if (one->verb == WF_LLC && !find_system(line, " -mtriple=", &system))
    (void)find_system(one->input, "target triple = \"", &system);
  line = one->verb == WF_LLC && wf_span_starts(line, WF_PROGRAM_MARK)
             ? wf_span_after(line, strlen(WF_PROGRAM_MARK))
             : (wf_span){0};
  for (wf_span word; (word = wf_span_word(&line)).size;)
    if (wf_span_starts(word, "-mattr="))
      add_feature(&all, "", wf_span_after(word, strlen("-mattr=")));
    else if (!wf_is_harmless_option(word))
      obstacle = "its first line has an option that names a file, or that stops llc early";
    else if (!wf_span_starts(word, "-mtriple=") && !wf_span_starts(word, "-mcpu="))
      wf_buffer_printf(&others, "%s%.*s", others.size ? " " : "", WF_SPAN_ARGS(word));
  wf_put_mode_features(&mode, wf_buffer_span(&all));
  *out = (wf_tool_options){wf_arena_copy(arena, system).data, keep(&all, arena), keep(&mode, arena),
                           keep(&others, arena)};
  return obstacle;
}
