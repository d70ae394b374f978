// The laws hold on every mode of every ISA, for each opcode and form, and for seeded changes to them.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "oracles/judge/laws.h"

#define CHANGES 6 // for each example

static uint64_t next_random(void) {
  static uint64_t seed = 1;
  seed = seed * UINT64_C(6364136223846793005) + 1442695040888963407;
  return seed >> 32;
}

static void check_bytes(const wf_target *target, const uint8_t *bytes) {
  const char *law = wf_check_bytes(target, bytes, WF_MAX_BYTES);
  if (!law) return;
  for (size_t i = 0; i < WF_MAX_BYTES; i++) print_error("%02x", bytes[i]);
  fail_msg(" breaks %s on %s %s", law, target->gpu->name, wf_target_features(target));
}

static void check_text(const wf_target *target, const char *text) {
  const char *law = wf_check_text(target, text, strlen(text));
  if (law) fail_msg("%s breaks %s on %s %s", text, law, target->gpu->name, wf_target_features(target));
}

// Operands that are written as the printer writes them take a short way, which a tab after each one bars.
static void check_both_ways(const wf_target *target, const char *text) {
  static char spaced[2 * WF_MAX_TEXT];
  char *at = spaced;
  for (const char *each = text; *each; *at++ = *each++)
    if (*each == ',' || *each == ' ') *at++ = '\t';
  *at++ = '\t';
  wf_unit quick, general;
  wf_assembly result = wf_parse(target, text, strlen(text), NULL, &quick, NULL);
  if (result != wf_parse(target, spaced, (size_t)(at - spaced), NULL, &general, NULL) ||
      (result == WF_ASSEMBLED && !wf_equal(&quick, &general)))
    fail_msg("tabs change %s on %s %s", text, target->gpu->name, wf_target_features(target));
}

static void check_around(const wf_unit *example) {
  static const char characters[] = "0123456789-|.,:vsahl ";
  for (int change = 0; change <= CHANGES; change++) {
    uint8_t bytes[WF_MAX_BYTES];
    char text[WF_MAX_TEXT];
    size_t size = wf_encode(example, bytes), length = wf_print(example, text);
    for (size_t i = size; i < sizeof bytes; i++) bytes[i] = (uint8_t)next_random();
    for (int i = 0; i < (change + 1) / 2; i++)
      bytes[next_random() % size] = (uint8_t)(next_random() % 3 ? next_random() : 255);
    if (change)
      text[length - 1 - next_random() % length / 2] = characters[next_random() % (sizeof characters - 1)];
    check_bytes(&example->target, bytes);
    check_text(&example->target, text);
    check_both_ways(&example->target, text);
  }
}

static void the_laws_hold_around_every_example(void **state) {
  for (size_t gpu = 0; gpu < wf_gpu_count(); gpu++) {
    wf_target modes[WF_MAX_MODES];
    size_t count =
        strcmp(wf_gpu_at(gpu)->name, wf_gpu_at(gpu)->isa) ? 0 : wf_gpu_modes(wf_gpu_at(gpu), modes);
    for (const wf_target *mode = modes; mode < modes + count; mode++) {
      size_t made = 0;
      const char *previous = "";
      for (size_t i = 0; i < wf_example_count(mode); i++) {
        wf_unit example;
        if (wf_example(mode, i, &example)) {
          made++;
          previous = wf_mnemonic(&example);
          check_around(&example);
        } else if (!wf_family_of(mode->gpu)->has_programs &&
                   strncmp(previous, "image_", strlen("image_")) != 0) {
          // Only an image's further forms can lack one, if they have more addresses than its opcode takes.
          fail_msg("the form after %s has no example on %s", previous, mode->gpu->name);
        }
      }
      // R600 has a place for a second example with literals, which only ALU instructions fill.
      assert_in_range(made, wf_example_count(mode) * (wf_family_of(mode->gpu)->has_programs ? 75 : 90) / 100,
                      wf_example_count(mode));
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_laws_hold_around_every_example)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
