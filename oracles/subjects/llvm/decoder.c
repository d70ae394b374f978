#include <dlfcn.h>
#include <stdio.h>

#include "oracles/subjects/llvm/llvm.h"
#include "oracles/subjects/llvm/triples.h"

typedef void *create_function(const char *triple, const char *cpu, const char *features, void *info, int tag,
                              void *operand_callback, void *symbol_callback);
typedef size_t decode_function(void *context, const uint8_t *bytes, uint64_t size, uint64_t address,
                               char *text, size_t room);

typedef struct {
  const wf_machine *machine;
  void *context;
  uint8_t reset[WF_MAX_BYTES];
  size_t reset_size;
} decoder;

static create_function *create;
static decode_function *decode;
static decoder *decoders;
static size_t decoder_count;

// It is asked for each case, so the last answer is kept.
size_t wf_llvm_reset_bytes(const wf_machine *machine, uint8_t out[WF_MAX_BYTES]) {
  static const wf_machine *latest;
  static uint8_t bytes[WF_MAX_BYTES];
  static size_t size;
  if (machine != latest) {
    wf_unit unit;
    bool has = machine->known && wf_parse(&machine->target, WF_LLVM_RESET, strlen(WF_LLVM_RESET), NULL, &unit,
                                          NULL) == WF_ASSEMBLED;
    size = has ? wf_encode(&unit, bytes) : 0;
    latest = machine;
  }
  memcpy(out, bytes, size);
  return size;
}

static bool find(void *library, const char *name, void *function) {
  void *address = library ? dlsym(library, name) : NULL;
  memcpy(function, &address, sizeof address);
  return address != NULL;
}

static bool load(const char *path, wf_slot *greeting) {
  static const char *const steps[] = {"LLVMInitializeAMDGPUTargetInfo", "LLVMInitializeAMDGPUTargetMC",
                                      "LLVMInitializeAMDGPUDisassembler"};
  void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  bool good = find(library, "LLVMCreateDisasmCPUFeatures", &create) &&
              find(library, "LLVMDisasmInstruction", &decode);
  for (size_t i = 0; good && i < WF_COUNT(steps); i++) {
    void (*step)(void) = NULL;
    good = find(library, steps[i], &step);
    if (good) step();
  }
  if (!good) (void)snprintf(greeting->text, greeting->text_room, "%s", dlerror());
  return good;
}

static const decoder *decoder_for(const wf_slot *slot) {
  static size_t latest;
  for (size_t i = 0; i < decoder_count; i++, latest = (latest + 1) % decoder_count)
    if (!strcmp(decoders[latest].machine->cpu, slot->cpu) &&
        !strcmp(decoders[latest].machine->features, slot->features))
      return &decoders[latest];
  const wf_machine *machine = wf_machine_named(wf_span_of(slot->cpu), wf_span_of(slot->features));
  const char *features = strcmp(slot->features, "-") ? slot->features : "";
  decoder next = {.machine = machine, .context = create("amdgcn", slot->cpu, features, NULL, 0, NULL, NULL)};
  wf_buffer subarch = {0};
  wf_put_subarch(&subarch, slot->cpu);
  if (!next.context) next.context = create(subarch.data, slot->cpu, features, NULL, 0, NULL, NULL);
  wf_buffer_free(&subarch);
  next.reset_size = wf_llvm_reset_bytes(machine, next.reset);
  WF_PUSH(decoders, decoder_count, next);
  return &decoders[decoder_count - 1];
}

static void prepare(const wf_slot *slot) { (void)decoder_for(slot); }

static void answer(wf_slot *slot) {
  const decoder *with = decoder_for(slot);
  if (!with->context) return;
  char text[1000];
  if (with->reset_size) (void)decode(with->context, with->reset, with->reset_size, 0, text, sizeof text);
  slot->size = decode(with->context, (const uint8_t *)slot->input, slot->input_size, 0, text, sizeof text);
  slot->status = slot->size ? WF_STATUS_OK : WF_STATUS_REJECT;
  if (!slot->size) return;
  wf_span instruction = wf_span_trim((wf_span){text, strcspn(text, ";\n")});
  memcpy(slot->text, instruction.data, instruction.size);
  slot->text[instruction.size] = 0;
}

const wf_isolated_code wf_llvm_decoder = {load, prepare, answer, true};
