// LLVM's assembler, and the encodings that llvm-mc shows.
#include "oracles/subjects/llvm/llvm.h"

// A line can give both an error and bytes, or neither, so a marker follows each.
#define MARKER ".byte 7\n"
#define ENCODING "; encoding: "

static void write_line(wf_buffer *source, const wf_case *one) { wf_buffer_add(source, one->input); }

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

static wf_mc_job assembling(const wf_machine *machine) {
  uint8_t reset[WF_MAX_BYTES];
  return (wf_mc_job){.options = {"-assemble", "-show-encoding"},
                     .write = write_line,
                     .marker = wf_llvm_reset_bytes(machine, reset) ? WF_LLVM_RESET "\n" MARKER : MARKER,
                     .tracer = ".warning",
                     .diagnostic = ": error: ",
                     .read = read_answer,
                     .echo = "\t.byte\t7\n",
                     .is_source = true};
}

void wf_llvm_assemble(const wf_mc *with, size_t *chosen, size_t count) {
  const wf_mc_job job = assembling(with->cases[*chosen].machine);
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
  const wf_case *first = &with->cases[*chosen];
  wf_buffer marker = wf_llvm_byte_marker(first->machine);
  wf_mc_job job = assembling(first->machine);
  job.read = read_with_column;
  if (first->verb == WF_DIS) job = wf_llvm_decoding(marker.data, read_answer);
  wf_mc_run(with, &job, chosen, count);
  wf_buffer_free(&marker);
}
