// LLVM's assembler, and the encodings that llvm-mc shows.
#include "oracles/subjects/llvm/llvm.h"

#define ENCODING "; encoding: "

static wf_answer read_answer(const wf_case *one, wf_span printed, size_t column, wf_span message,
                             wf_arena *arena) {
  if (column || !one->input.size) return (wf_answer){WF_STATUS_REJECT, {0}, wf_arena_copy(arena, message)};
  const char *comment = wf_span_find(printed, ENCODING);
  if (!comment) return (wf_answer){WF_STATUS_CRASH, {0}, wf_span_of("it gives neither bytes nor an error")};
  const char *start = comment;
  while (start > printed.data && start[-1] != '\n') start--;
  wf_span rest = wf_span_after(printed, (size_t)(comment - printed.data) + strlen(ENCODING)),
          list = wf_span_cut(&rest, '\n');
  wf_buffer bytes = {0};
  wf_answer answer = {WF_STATUS_UNSUPPORTED, {0}, wf_span_of("a symbol here needs a relocation")};
  // A fixup's bits are shown as A.
  if (!wf_span_find(list, "A") && !wf_span_find(rest, "fixup A") && !wf_read_typed_bytes(list, false, &bytes))
    answer = (wf_answer){WF_STATUS_OK, wf_arena_copy(arena, wf_buffer_span(&bytes)),
                         wf_arena_copy(arena, wf_span_trim((wf_span){start, (size_t)(comment - start)}))};
  wf_buffer_free(&bytes);
  return answer;
}

// A line can give both an error and bytes, or neither, so a marker follows each.
wf_mc_job wf_llvm_assembling(void) {
  return (wf_mc_job){.options = {"-assemble", "-show-encoding"},
                     .write = wf_buffer_add,
                     .marker = ".byte 7",
                     .tracer = ".warning \"\";",
                     .diagnostic = ": error: ",
                     .read = read_answer,
                     .echo = "\t.byte\t7\n",
                     .is_source = true};
}

void wf_llvm_assemble(const wf_mc *with, size_t *chosen, size_t count) {
  const wf_mc_job job = wf_llvm_assembling();
  wf_mc_run(with, &job, chosen, count);
}

static wf_answer read_with_column(const wf_case *one, wf_span printed, size_t column, wf_span message,
                                  wf_arena *arena) {
  wf_buffer text = {0};
  if (column) wf_buffer_printf(&text, "%zu: error: %.*s", column, WF_SPAN_ARGS(message));
  wf_answer answer = read_answer(one, printed, column, wf_buffer_span(&text), arena);
  wf_buffer_free(&text);
  return answer;
}

void wf_llvm_show_encoding(const wf_mc *with, size_t *chosen, size_t count) {
  wf_mc_job job = with->cases[*chosen].verb == WF_DIS ? wf_llvm_decoding() : wf_llvm_assembling();
  job.read = job.is_source ? read_with_column : read_answer;
  wf_mc_run(with, &job, chosen, count);
}
