// A plug-in that gives the core's fields and effects. With WF_EFFECT_SEED, each opcode has one effect dropped
// or added, which a hash chooses; and the opcodes whose plain examples that makes wrong are added to the file
// WF_HARMED.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "isa/isa.h"
#include "oracles/wavefuzz_plugin.h"

static uint64_t hash_of(const char *text, uint64_t hash) {
  while (*text) hash = (hash ^ (uint8_t)*text++) * UINT64_C(0x9e3779b97f4a7c15), hash ^= hash >> 29;
  return hash;
}

// An implicit register, or the last one of an operand.
static bool choose_register(const wf_unit *unit, uint64_t choice, unsigned *out) {
  static const char *const implicit[] = {"scc", "vcc_lo", "exec_lo", "m0"};
  const char *name = implicit[choice / 2 % 4];
  wf_operand operand = {0};
  if (choice % 2)
    return wf_operand_read(&unit->target, name, strlen(name), &operand) && (*out = operand.named, true);
  if (choice / 2 % 4 >= wf_field_count(unit) || !wf_operand_get(unit, choice / 2 % 4, &operand) ||
      !strstr(operand.kind, "gpr"))
    return false;
  *out = operand.named + operand.width - 1;
  return operand.width && *out < WF_OPERAND_CODES;
}

// Returns whether the effects are now wrong.
static bool harm(const wf_unit *unit, uint64_t choice, wf_effects *effects) {
  unsigned code = 0;
  if (choice % 16 == 0) {
    effects->flow = (effects->flow + 1) % WF_FLOW_COUNT;
    return !(effects->allowed_flows >> effects->flow & 1);
  }
  wf_access *access = choice / 16 % 2 ? &effects->reads : &effects->writes;
  if (!choose_register(unit, choice / 32, &code)) return false;
  access->all.words[code / 64] ^= UINT64_C(1) << code % 64;
  return wf_has_register(&access->required, code) || !wf_has_register(&access->allowed, code);
}

static void note_harm(const wf_unit *unit) {
  wf_unit plain;
  if (!wf_example_like(unit, &plain) || !wf_equal(unit, &plain)) return;
  FILE *file = fopen(getenv("WF_HARMED"), "a");
  if (!file || fprintf(file, "%s\n", wf_mnemonic(unit)) < 0 || fclose(file)) abort();
}

static wf_plugin_status decode(const char *cpu, const char *features, const uint8_t *bytes, size_t size,
                               wf_plugin_reply *reply) {
  const char *seed = getenv("WF_EFFECT_SEED");
  wf_target target;
  wf_effects effects;
  wf_unit unit;
  if (!wf_target_open(&target, cpu, features, NULL) || wf_decode(&target, bytes, size, &unit) != WF_VALID ||
      !wf_effects_of(&unit, &effects))
    return WF_PLUGIN_UNSUPPORTED;
  if (seed && harm(&unit, hash_of(wf_mnemonic(&unit), hash_of(seed, 1)), &effects)) note_harm(&unit);
  char *end = reply->text + wf_print_fields(&unit, reply->text);
  *end++ = ' ';
  (void)wf_print_effects(&target, &effects, end);
  reply->size = unit.size;
  return WF_PLUGIN_OK;
}

const wf_plugin wavefuzz_plugin = {WF_PLUGIN_ABI, "effect-mutants", "1", decode, NULL};
