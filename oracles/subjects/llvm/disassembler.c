// LLVM's decoder through llvm-mc, for a build with no shared library.
//
// llvm-mc does not say how many bytes an instruction took, and goes on to decode what follows it. So it is
// first given as many as the core expects, and then more or fewer until they are one instruction.
#include <stdlib.h>

#include "oracles/subjects/llvm/llvm.h"

#define WORD 4
#define COLUMNS_PER_BYTE 5
#define MARKER "[0xbc,0x7a,0x80,0xbf]" // the same s_nop on every GPU

static void write_bytes(wf_buffer *source, wf_span bytes) {
  for (size_t i = 0; i < bytes.size; i++) {
    wf_buffer_text(source, i ? ",0x" : "[0x");
    wf_buffer_hex(source, (wf_span){bytes.data + i, 1});
  }
  if (bytes.size) wf_buffer_text(source, "]");
}

// Several instructions give `unrecorded`.
static wf_answer read_answer(const wf_case *one, wf_span printed, size_t column, wf_span message,
                             wf_arena *arena) {
  (void)message;
  uint8_t reset[WF_MAX_BYTES];
  size_t count = 0, resets = wf_llvm_reset_bytes(one->machine, reset) > 0;
  wf_span first = {0};
  while (wf_span_find(printed, "\n")) { // the last line is the start of the marker's
    wf_span line = wf_span_cut(&printed, '\n'), text = wf_span_trim(wf_span_cut(&line, ';'));
    if (text.size && *text.data != '.' && !count++) first = text;
  }
  if (count != resets + 1)
    return (wf_answer){.status = count > resets ? WF_STATUS_UNRECORDED : WF_STATUS_REJECT};
  return (wf_answer){WF_STATUS_OK,
                     wf_span_first(one->input, column > 2 ? column / COLUMNS_PER_BYTE : SIZE_MAX),
                     wf_arena_copy(arena, first)};
}

wf_mc_job wf_llvm_decoding(void) {
  return (wf_mc_job){.options = {"-disassemble", "-show-encoding"},
                     .write = write_bytes,
                     .marker = MARKER,
                     .tracer = "[0xff]#",
                     .diagnostic = ": warning: ",
                     .read = read_answer,
                     .echo = "; encoding: " MARKER "\n"};
}

// Sets the size of the next try, or returns false if the answer stands.
static bool retry(wf_case *tried, const wf_case *whole, const wf_answer *answer, bool first) {
  if (answer->status == WF_STATUS_UNRECORDED && tried->input.size > WORD)
    tried->input.size = (tried->input.size - 1) / WORD * WORD;
  else if (first && answer->status != WF_STATUS_OK && tried->input.size < whole->input.size)
    tried->input = wf_span_first(whole->input, WF_GCN_BYTES);
  else
    return false;
  return true;
}

void wf_llvm_disassemble(const wf_mc *with, size_t *chosen, size_t count) {
  size_t end = chosen[count - 1] + 1;
  wf_case *tries = wf_allocate(end, sizeof *tries);
  size_t *asked = wf_allocate(count, sizeof *asked);
  for (size_t i = 0; i < count; i++) {
    wf_case *one = &tries[chosen[i]];
    wf_unit unit;
    *one = with->cases[chosen[i]];
    bool is_near = one->machine->known && wf_decode_nearest(&one->machine->target, wf_bytes_of(one->input),
                                                            one->input.size, &unit) != WF_DEFECT_FORMAT;
    one->input = wf_span_first(one->input, is_near ? unit.size : WORD);
  }
  const wf_mc_job job = wf_llvm_decoding();
  wf_mc trying = *with;
  trying.cases = tries;
  for (bool first = true; count; first = false) {
    wf_mc_run(&trying, &job, memcpy(asked, chosen, count * sizeof *asked), count);
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
      wf_answer *answer = &with->answers[chosen[i]];
      if (retry(&tries[chosen[i]], &with->cases[chosen[i]], answer, first))
        chosen[left++] = chosen[i];
      else if (answer->status == WF_STATUS_UNRECORDED)
        answer->status = WF_STATUS_UNSUPPORTED;
    }
    count = left;
  }
  free(asked);
  free(tries);
}

// Valid bytes meet the encoder anyway, when their text is assembled again.
static bool needs_encoding(const wf_case *one, const wf_answer *answer) {
  wf_unit unit;
  return answer->status == WF_STATUS_OK && wf_decode_on(one->machine, answer->bytes, &unit) != WF_VALID;
}

void wf_llvm_encode_decoded(const wf_mc *with, const size_t *chosen, size_t count) {
  wf_case *decoded = NULL;
  size_t *origins = NULL, total = 0, origin_count = 0;
  for (size_t i = 0; i < count; i++) {
    const wf_case *one = &with->cases[chosen[i]];
    if (!needs_encoding(one, &with->answers[chosen[i]])) continue;
    WF_PUSH(decoded, total, ((wf_case){WF_DIS, one->machine, with->answers[chosen[i]].bytes}));
    WF_PUSH(origins, origin_count, chosen[i]);
  }
  wf_mc encoding = *with;
  encoding.cases = decoded;
  encoding.answers = wf_allocate(total, sizeof *encoding.answers);
  size_t *all = wf_allocate(total, sizeof *all);
  for (size_t i = 0; i < total; i++) all[i] = i;
  if (total) wf_llvm_show_encoding(&encoding, all, total);
  for (size_t i = 0; i < total; i++)
    if (wf_has_died(&encoding.answers[i])) with->answers[origins[i]] = encoding.answers[i];
  free(all), free(encoding.answers), free(origins), free(decoded);
}
