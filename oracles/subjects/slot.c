#include "oracles/subjects/slot.h"

#include <dlfcn.h>
#include <stdio.h>

#include "isa/kernel/descriptor.h"
#include "oracles/subjects/offers.h"
#include "oracles/wavefuzz_plugin.h"

#define LONGEST_COLUMN 300 // of a greeting, which has room for three

bool wf_slot_fill(wf_slot *slot, const wf_case *from, char **room) {
  bool is_program = from->machine->known && wf_family_of(from->machine->target.gpu)->has_programs;
  slot->bytes_room = is_program ? WF_MAX_BYTES : 64;
  slot->text_room = is_program ? WF_MAX_TEXT : from->verb == WF_KD ? WF_MAX_DESCRIPTOR_TEXT : 1024;
  wf_span input = from->verb == WF_DIS ? wf_span_first(from->input, slot->bytes_room) : from->input;
  size_t cpu = strlen(from->machine->cpu) + 1, features = strlen(from->machine->features) + 1;
  if (input.size >= slot->text_room || cpu > sizeof slot->cpu || features > sizeof slot->features)
    return false;
  slot->input = *room;
  slot->bytes = (uint8_t *)slot->input + (input.size + 16) / 16 * 16;
  slot->text = (char *)slot->bytes + slot->bytes_room;
  *room = slot->text + slot->text_room;
  memcpy(slot->cpu, from->machine->cpu, cpu);
  memcpy(slot->features, from->machine->features, features);
  if (input.size) memcpy(slot->input, input.data, input.size);
  slot->input[slot->input_size = input.size] = 0;
  slot->verb = from->verb;
  slot->status = WF_STATUS_UNSUPPORTED;
  slot->size = 0;
  slot->text[0] = 0;
  return true;
}

wf_answer wf_slot_answer(const wf_slot *slot, const wf_case *question, wf_arena *arena) {
  wf_answer answer = {.status = slot->status,
                      .text =
                          wf_arena_copy(arena, (wf_span){slot->text, strnlen(slot->text, slot->text_room)})};
  if (answer.status > WF_STATUS_HANG)
    return (wf_answer){WF_STATUS_CRASH, {0}, wf_span_of("it gave an unknown status")};
  if (!wf_has_instruction(&answer) || wf_is_kernel_case(question)) return answer;
  if (!slot->size || slot->size > slot->bytes_room)
    return (wf_answer){WF_STATUS_CRASH, {0}, wf_span_of("it gave an impossible length")};
  char *bytes =
      memset(wf_arena_take(arena, slot->size), 0, slot->size); // a decoder may claim more than it was given
  wf_span source = question->verb == WF_DIS ? wf_span_first(question->input, slot->size)
                                            : (wf_span){(const char *)slot->bytes, slot->size};
  if (source.size) memcpy(bytes, source.data, source.size);
  answer.bytes = (wf_span){bytes, slot->size};
  return answer;
}

static const wf_plugin *loaded;
static wf_plugin_offers offers;
static wf_plugin_descriptor_reader *read_descriptor;

static void add_column(wf_slot *greeting, const char *before, const char *text) {
  char *at = stpcpy(greeting->text + strlen(greeting->text), before);
  for (size_t i = 0; text[i] && i < LONGEST_COLUMN; i++)
    *at++ = (char)((unsigned char)text[i] < ' ' ? ' ' : text[i]);
  *at = 0;
}

bool wf_plugin_load(const char *path, wf_slot *greeting) {
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  loaded = library ? dlsym(library, "wavefuzz_plugin") : NULL;
  const wf_plugin_offers *own =
      loaded && loaded->abi == WF_PLUGIN_ABI_WITH_OFFERS ? dlsym(library, "wavefuzz_plugin_offers") : &offers;
  if (!loaded || !own) return (void)snprintf(greeting->text, greeting->text_room, "%s", dlerror()), false;
  if (loaded->abi != WF_PLUGIN_ABI && loaded->abi != WF_PLUGIN_ABI_WITH_OFFERS)
    return (void)snprintf(greeting->text, greeting->text_room,
                          "its abi is %u, and this wavefuzz takes %d and %d", loaded->abi, WF_PLUGIN_ABI,
                          WF_PLUGIN_ABI_WITH_OFFERS),
           false;
  offers = *own;
  *greeting->text = 0;
  add_column(greeting, "", loaded->name ? loaded->name : "plugin");
  add_column(greeting, "\t", loaded->version ? loaded->version : "-");
  *(void **)&read_descriptor = dlsym(library, "wavefuzz_plugin_read_descriptor");
  const char *const all[] = {offers.encode ? WF_ENC_OFFER : "", read_descriptor ? WF_KD_OFFER : "",
                             offers.offers ? offers.offers : ""};
  add_column(greeting, "\t", "");
  for (size_t i = 0, count = 0; i < WF_COUNT(all); i++)
    if (*all[i]) add_column(greeting, count++ ? "," : "", all[i]);
  return true;
}

static const char *request_in(const wf_slot *slot) {
  static char room[WF_MAX_TEXT];
  const wf_case fields = {WF_ENC,
                          wf_machine_named(wf_span_of(slot->cpu), wf_span_of(slot->features)),
                          {slot->input, slot->input_size}};
  return wf_encoder_request(&fields, wf_read_offers(offers.offers ? offers.offers : "").wants_raw, room).data;
}

__attribute__((noinline)) void wf_plugin_answer(wf_slot *slot) {
  static const wf_status statuses[] = {[WF_PLUGIN_OK] = WF_STATUS_OK,
                                       [WF_PLUGIN_REJECT] = WF_STATUS_REJECT,
                                       [WF_PLUGIN_UNSUPPORTED] = WF_STATUS_UNSUPPORTED,
                                       [WF_PLUGIN_ILLEGAL] = WF_STATUS_ILLEGAL};
  wf_plugin_reply reply = {0, slot->bytes, slot->bytes_room, slot->text, slot->text_room};
  wf_plugin_status status = WF_PLUGIN_UNSUPPORTED;
  if (slot->verb == WF_DIS && loaded->decode)
    status =
        loaded->decode(slot->cpu, slot->features, (const uint8_t *)slot->input, slot->input_size, &reply);
  if (slot->verb == WF_ASM && loaded->assemble)
    status = loaded->assemble(slot->cpu, slot->features, slot->input, &reply);
  if (slot->verb == WF_ENC && offers.encode)
    status = offers.encode(slot->cpu, slot->features, request_in(slot), &reply);
  if (slot->verb == WF_KD && read_descriptor && slot->input_size == WF_DESCRIPTOR_SIZE)
    status = read_descriptor(slot->cpu, slot->features, (const uint8_t *)slot->input, &reply);
  slot->status = (size_t)status < WF_COUNT(statuses) ? statuses[status] : WF_STATUS_UNRECORDED;
  slot->size = reply.size;
}
