#include "oracles/subjects/stack.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>

#include "oracles/base/map.h"
#include "oracles/base/names.h"

#define FRAMES 3 // that name a crash
#define OPENING " [in "
#define PYTHON_MARK "most recent call last"
#define GO_MARK "[running]:\n"

static bool starts_with_any(wf_span text, const char *const *starts, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (wf_span_starts(text, starts[i])) return true;
  return false;
}

// Every crash of some kind passes through these.
static bool is_runtime(wf_span line, wf_span name) {
  static const char *const starts[] = {
      "__", "fuzzer::", "llvm::sys::", "SignalHandler", "llvm::report_fatal_error", "llvm::llvm_unreachable"};
  return starts_with_any(name, starts, WF_COUNT(starts)) || wf_span_is(name, "abort") ||
         wf_span_is(name, "raise") || wf_span_find(line, "/libc.so") || wf_span_find(line, "/libstdc++.so");
}

static wf_span after(wf_span text, const char *mark) {
  const char *at = wf_span_find(text, mark);
  return at ? wf_span_after(text, (size_t)(at - text.data) + strlen(mark)) : (wf_span){0};
}

// The demangled name of a template starts with its return type, as in `Foo* make<Foo, int>(int)`.
static wf_span without_return_type(wf_span frame) {
  size_t start = 0;
  for (size_t i = 0, depth = 0; i < frame.size && (depth || frame.data[i] != '('); i++) {
    if (frame.data[i] == ' ' && !depth) start = i + 1;
    depth += frame.data[i] == '<';
    if (frame.data[i] == '>' && depth && !--depth && wf_span_starts(wf_span_after(frame, i + 1), "("))
      return wf_span_after(frame, start);
  }
  return frame;
}

// "#0 0x55 in name file:line", "#0 0x55 name(int) (file)", or Python's `File "f", line 3, in name`.
static bool read_frame(wf_span line, wf_span *name) {
  if (wf_span_starts(line, "File \"")) return (*name = after(line, ", in ")).size;
  wf_span rest = wf_span_starts(line, "#") ? after(line, " 0x") : (wf_span){0};
  if (!rest.size) return false;
  (void)wf_span_cut(&rest, ' ');
  rest = wf_span_trim(rest);
  if (wf_span_starts(rest, "in ")) rest = wf_span_after(rest, strlen("in "));
  if (wf_span_starts(rest, "(anonymous namespace)::")) rest = after(rest, ")::");
  rest = without_return_type(rest);
  wf_span word = wf_span_cut(&rest, ' ');
  *name = wf_span_cut(&word, '(');
  return true;
}

// Go has two lines for each frame: `main.(*Decoder).read(0x0, ...)`, and its file.
static void name_go_frames(wf_span report, wf_buffer *out) {
  for (size_t count = 0; count < FRAMES && report.size; (void)wf_span_cut(&report, '\n')) {
    wf_span line = wf_span_cut(&report, '\n');
    const char *arguments = line.size ? memrchr(line.data, '(', line.size) : NULL;
    if (!arguments) return;
    line.size = (size_t)(arguments - line.data);
    const char *slash = memrchr(line.data, '/', line.size);
    if (slash) line = wf_span_after(line, (size_t)(slash + 1 - line.data));
    if (!wf_span_is(line, "panic") && !wf_span_starts(line, "runtime.") && !wf_span_starts(line, "log."))
      wf_buffer_printf(out, "%s%.*s", count++ ? " < " : "", WF_SPAN_ARGS(line));
  }
}

void wf_name_frames(wf_span report, wf_buffer *out) {
  if (wf_span_find(report, GO_MARK)) {
    name_go_frames(after(report, GO_MARK), out);
    return;
  }
  wf_span names[FRAMES];
  size_t count = 0;
  bool innermost_last = wf_span_find(report, PYTHON_MARK);
  for (bool started = false; report.size && (innermost_last || count < FRAMES);) {
    wf_span line = wf_span_trim(wf_span_cut(&report, '\n')), name = {0};
    bool is_frame = read_frame(line, &name);
    if (!is_frame && started && !innermost_last) break;
    started |= is_frame;
    if (!is_frame || is_runtime(line, name)) continue;
    if (!name.size || wf_span_is(name, "wf_plugin_answer")) break;
    if (innermost_last) memmove(names + 1, names, (FRAMES - 1) * sizeof *names);
    names[innermost_last ? 0 : count] = wf_span_first(name, 150);
    count += count < FRAMES;
  }
  for (size_t i = 0; count > 1 && i < count; i++)
    wf_buffer_printf(out, "%s%.*s", i ? " < " : "", WF_SPAN_ARGS(names[i]));
}

// A line of a known form, or else the last that is neither a frame nor a shell's word on the signal.
static wf_span line_with_cause(wf_span report) {
  static const char *const marks[] = {"runtime error: ", "Assertion", "LLVM ERROR", "panicked at"};
  static const char *const chatter[] = {
      "#",         "Aborted",        "Segmentation fault", "Illegal instruction", "Killed",        "Trace/",
      "Bus error", "Floating point", "PLEASE submit",      "Stack dump",          "note: run with"};
  bool is_python =
      wf_span_find(report, PYTHON_MARK); // its report quotes lines of source, and ends with the cause
  wf_span last = {0}, summary = after(report, "SUMMARY: ");
  bool is_assertion = wf_span_starts(summary, "AddressSanitizer: ABRT") && wf_span_find(report, "Assertion");
  if (wf_span_starts(summary, "AddressSanitizer: ") && !is_assertion) {
    wf_span line = wf_span_cut(&summary, '\n'), kind = after(line, ": ");
    return wf_span_first(line, strlen("AddressSanitizer: ") + wf_span_cut(&kind, ' ').size);
  }
  while (report.size) {
    wf_span line = wf_span_trim(wf_span_cut(&report, '\n'));
    if (wf_span_starts(line, "panic: ") || wf_span_starts(line, "fatal error: ")) return line; // Go's
    for (size_t i = 0; i < WF_COUNT(marks) && !is_python; i++) {
      const char *at = wf_span_find(line, marks[i]);
      if (at) return wf_span_after(line, (size_t)(at - line.data));
    }
    if (wf_span_starts(line, "UNREACHABLE executed")) // its message is the line before
      return last.size ? (wf_span){last.data, (size_t)(line.data - last.data) + strlen("UNREACHABLE")}
                       : wf_first_word(line);
    if (line.size && !starts_with_any(line, chatter, WF_COUNT(chatter))) last = line;
  }
  return last;
}

void wf_describe_death(wf_span report, wf_buffer *out) {
  wf_span line = wf_span_first(line_with_cause(report), 200);
  while (line.size) {
    wf_span part = wf_span_cut(&line, '\n');
    wf_buffer_printf(out, ": %.*s", WF_SPAN_ARGS(part));
  }
  wf_buffer frames = {0};
  wf_name_frames(report, &frames);
  if (frames.size) wf_buffer_printf(out, OPENING "%s]", frames.data);
  wf_buffer_free(&frames);
}

wf_span wf_cut_stack(wf_span *text) {
  wf_span stack = after(*text, OPENING);
  if (!stack.size || stack.data[stack.size - 1] != ']') return (wf_span){0};
  text->size -= stack.size + strlen(OPENING);
  return wf_span_first(stack, stack.size - 1);
}

// dladdr knows only exported names, and the full table also has the static functions.
static const char *name_in_file(const char *path, uint64_t offset) {
  const char *found = NULL;
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  Elf *file =
      descriptor >= 0 && elf_version(EV_CURRENT) ? elf_begin(descriptor, ELF_C_READ_MMAP, NULL) : NULL;
  for (Elf_Scn *section = NULL; file && !found && (section = elf_nextscn(file, section));) {
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Data *table =
        gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB ? elf_getdata(section, NULL) : NULL;
    for (int i = 0; table && !found && gelf_getsym(table, i, &symbol); i++)
      if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && offset - symbol.st_value < symbol.st_size)
        found = elf_strptr(file, header.sh_link, symbol.st_name);
  }
  if (found) found = wf_intern((wf_span){found, strcspn(found, ".")}); // without .cold or .constprop
  (void)elf_end(file);
  if (descriptor >= 0) (void)close(descriptor);
  return found;
}

// wavefuzz is C, so it has the C++ runtime only once it loads it.
void wf_put_demangled(wf_buffer *out, const char *name) {
  static void *address;
  void *runtime =
      !address && wf_span_starts(wf_span_of(name), "_Z") ? dlopen("libstdc++.so.6", RTLD_LAZY) : NULL;
  if (runtime) address = dlsym(runtime, "__cxa_demangle");
  char *(*demangle)(const char *, char *, size_t *, int *) = NULL;
  memcpy(&demangle, &address, sizeof address);
  char *plain = demangle && wf_span_starts(wf_span_of(name), "_Z") ? demangle(name, NULL, NULL, NULL) : NULL;
  wf_buffer_text(out, plain ? plain : name);
  free(plain);
}

static const char *frame_at(void *address) {
  Dl_info place, own;
  if (!dladdr(address, &place)) return "";
  if (dladdr(OPENING, &own) && own.dli_fbase == place.dli_fbase) return "wf_plugin_answer";
  const char *name = name_in_file(place.dli_fname, (uint64_t)((char *)address - (char *)place.dli_fbase));
  wf_buffer text = {0};
  wf_put_demangled(&text, name ? name : place.dli_sname ? place.dli_sname : "");
  wf_buffer_printf(&text, " (%s)", place.dli_fname);
  const char *frame = wf_intern(wf_buffer_span(&text));
  wf_buffer_free(&text);
  return frame;
}

void wf_report_frames(void *const *addresses, size_t count, wf_buffer *report) {
  static wf_map numbers;
  static wf_span *frames;
  static size_t known;
  for (size_t i = 0; i < count; i++) {
    uint64_t *number = wf_map_at(&numbers, (uintptr_t)addresses[i]);
    if (!frames || !*number) {
      WF_PUSH(frames, known, wf_span_of(frame_at(addresses[i])));
      *number = known;
    }
    wf_buffer_printf(report, "\n#%zu 0x0 in %s", i, frames[*number - 1].data);
  }
}
