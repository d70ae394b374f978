// A plug-in that is built for an engine or with a sanitizer, and so loads only into a harness.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "fuzz/harness/harness.h"
#include "fuzz/harness/settings.h"
#include "oracles/base/map.h"
#include "oracles/base/monitor.h"
#include "oracles/cases/filter.h"
#include "oracles/cases/inputs.h"
#include "oracles/subjects/offers.h"
#include "oracles/subjects/slot.h"

// After this many deaths an opcode, or a format, is left to the driver: each costs the engine a new start.
#define DEATHS_OF_AN_OPCODE 1
#define DEATHS_OF_A_FORMAT 4

static const char *cpu_name; // in place of the cases' own
static wf_filter filter;
static wf_offers offers;
static char said[1024], room[WF_SLOT_ROOM];
static wf_slot greeting = {.text = said, .text_room = sizeof said}, slot;

// The plug-in's coverage is all that the engine should see, so the harness hides its own: libFuzzer's
// counters are cleared after each input, and AFL++'s guards are all pointed at one slot. The compiler
// declares the bounds of these sections itself, so C cannot.
__asm__(
    ".pushsection .data.rel.ro, \"aw\"\n"
    ".weak __start___sancov_cntrs, __stop___sancov_cntrs, __start___sancov_guards, __stop___sancov_guards\n"
    ".balign 8\n"
    "wf_own_counters: .dc.a __start___sancov_cntrs, __stop___sancov_cntrs\n"
    "wf_own_guards: .dc.a __start___sancov_guards, __stop___sancov_guards\n"
    ".popsection");
extern char *const wf_own_counters[2] __attribute__((visibility("hidden"))), *const wf_own_guards[2]
    __attribute__((visibility("hidden")));

static void clear(char *const bounds[2]) {
  if (bounds[0]) memset(bounds[0], 0, (size_t)(bounds[1] - bounds[0]));
}

static const char *setting(const char *variable) {
  const char *value = getenv(variable);
  return value && *value ? value : NULL;
}

void wf_load_plugin(const char *path) {
  clear(wf_own_guards);
  cpu_name = setting(WF_LIKE_VARIABLE);
  const char *validity = setting(WF_VALID_VARIABLE);
  filter = (wf_filter){validity, setting(WF_ONLY_VARIABLE), setting(WF_SKIP_VARIABLE),
                       validity && !strcmp(validity, WF_CANONICAL_VALUE)};
  if (!wf_plugin_load(path, &greeting))
    wf_die(WF_EXIT_CANNOT_RUN, "cannot load the plug-in: %s; " WF_PLUGIN_FLAGS, greeting.text);
  offers = wf_read_offers(strrchr(greeting.text, '\t') + 1);
}

// The counts of deaths are raised before the call and lowered after it, so they stay raised if the plug-in
// crashes.
static void run_case(void *context, const wf_case *one, const wf_answer *expected) {
  static uint8_t unshared[WF_DEATH_SLOTS];
  uint8_t *deaths = context ? ((wf_channel *)context)->deaths : unshared;
  (void)expected;
  if (!wf_filter_passes(&filter, one) || !wf_is_askable(&offers, one)) return;
  wf_unit unit;
  bool is_known = wf_case_unit(one, &unit) <= WF_ILLEGAL;
  volatile uint8_t *opcode = &deaths[wf_hash_text(is_known ? wf_mnemonic(&unit) : "", 0) % WF_DEATH_SLOTS],
                   *format = &deaths[wf_hash_text(is_known ? wf_format(&unit) : "", 1) % WF_DEATH_SLOTS];
  if (*opcode >= DEATHS_OF_AN_OPCODE || *format >= DEATHS_OF_A_FORMAT ||
      !wf_slot_fill(&slot, one, &(char *){room}))
    return;
  if (cpu_name) (void)snprintf(slot.cpu, sizeof slot.cpu, "%s", cpu_name);
  ++*opcode, ++*format;
  wf_plugin_answer(&slot);
  --*opcode, --*format;
}

static void run_in_each_verb(void *context, const wf_case *one, const wf_answer *expected) {
  static char text[WF_MAX_TEXT];
  wf_case fields;
  if (one->verb != WF_ASM || !offers.has_dialect) run_case(context, one, expected);
  if (offers.encodes && wf_as_fields(one, text, &fields)) run_case(context, &fields, NULL);
}

void wf_run_plugin(const uint8_t *data, size_t size, wf_channel *channel) {
  (void)wf_unpack_cases((wf_span){(const char *)data, size}, (wf_case_sink){run_in_each_verb, channel});
  clear(wf_own_counters);
}

// What the plug-in itself prints must not get among the replies.
void wf_serve_plugin(const char *path) {
  const char *monitor = setting(WF_MONITOR_VARIABLE);
  if (monitor && !wf_monitor_attach(monitor, path))
    wf_die(WF_EXIT_CANNOT_RUN, "cannot share the coverage of %s", path);
  FILE *replies = fdopen(dup(STDOUT_FILENO), "w");
  if (!replies || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) _exit(WF_EXIT_CANNOT_RUN);
  wf_buffer reply = {0};
  wf_buffer_printf(&reply, "wavefuzz-pipe 1\t%s", greeting.text);
  char *line = NULL;
  size_t line_room = 0;
  for (ssize_t size = 0; fprintf(replies, "%s\n", reply.data) > 0 && !fflush(replies) &&
                         (size = getline(&line, &line_room, stdin)) > 0;) {
    wf_arena arena = {0};
    wf_case one;
    wf_answer answer = {.status = WF_STATUS_UNSUPPORTED};
    if (!wf_read_case(&(wf_span){line, (size_t)size - 1}, &arena, &one) &&
        wf_slot_fill(&slot, &one, &(char *){room})) {
      wf_plugin_answer(&slot);
      if (monitor) wf_monitor_end_case();
      answer = wf_slot_answer(&slot, &one, &arena);
    }
    reply.size = 0;
    wf_write_answer(&reply, &answer);
    wf_arena_free(&arena);
  }
  _exit(0);
}
