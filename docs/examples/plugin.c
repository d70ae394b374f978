// A decoder for one format of one GPU, which gives fields instead of text. It has a bug to find.
#include <stdio.h>
#include <string.h>

#include "wavefuzz_plugin.h"

static wf_plugin_status decode(const char *cpu, const char *features, const uint8_t *bytes, size_t size,
                               wf_plugin_reply *reply) {
  (void)features;
  uint32_t words[2] = {0};
  memcpy(words, bytes, size < sizeof words ? size : sizeof words);
  if (strcmp(cpu, "gfx900") != 0 || words[0] >> 23 != 0x17e) return WF_PLUGIN_UNSUPPORTED; // only SOPC
  unsigned ssrc0 = words[0] & 0xff, ssrc1 = words[0] >> 8 & 0xff;
  reply->size = ssrc0 == 255 ? 8 : 4; // the bug: ssrc1 can be a literal too
  (void)snprintf(reply->text, reply->text_room, "ssrc0=%u ssrc1=%u literal=%u", ssrc0, ssrc1, words[1]);
  return reply->size <= size ? WF_PLUGIN_OK : WF_PLUGIN_REJECT;
}

const wf_plugin wavefuzz_plugin = {WF_PLUGIN_ABI, "example", "1.0", decode, NULL};
