// Listings that give each instruction's words in a comment. The code is those words.
#include "oracles/code/dumps/dump_builder.h"
#include "oracles/code/source_lines.h"

// Of zeros, which llvm-objdump prints as `...`. After a longer gap a new section starts.
#define LONGEST_GAP 4096
#define MOST_REPEATS 256
#define ADDRESS_DIGITS 12
#define WORD 4

// Bytes do not tell the wave size, but the text beside them does: a comparison writes vcc or vcc_lo.
static void note_wave_size(wf_dump *dump, wf_span statement) {
  wf_span mnemonic = wf_span_word(&statement);
  if (dump->wave_size || !(wf_span_starts(mnemonic, "v_cmp") || wf_span_starts(mnemonic, "v_cndmask")))
    return;
  wf_span mask = wf_span_trim(wf_span_cut(&statement, ','));
  while (wf_span_starts(mnemonic, "v_cndmask") && statement.size)
    mask = wf_first_word(wf_span_cut(&statement, ','));
  dump->wave_size = wf_span_is(mask, "vcc_lo")                              ? 32
                    : wf_span_is(mask, "vcc") || wf_span_starts(mask, "s[") ? 64
                                                                            : 0;
}

// ---- llvm-objdump ----

static void move_to(wf_dump *dump, uint64_t address) {
  uint64_t gap = address - dump->address - dump->bytes.size;
  if (gap > LONGEST_GAP) wf_dump_end_section(dump);
  if (!dump->bytes.size)
    dump->address = address;
  else if (gap)
    memset(wf_buffer_extend(&dump->bytes, gap), 0, gap);
}

// `comment` is ` 000000000100: BE840087 00000007`, and may go on with the target of a branch.
static void add_addressed_words(wf_dump *dump, wf_span comment) {
  uint64_t number = 0;
  wf_span address = wf_span_trim(wf_span_cut(&comment, ':'));
  if (address.size != ADDRESS_DIGITS || !wf_dump_read_number(address, 16, &number)) return;
  move_to(dump, number);
  for (wf_span word; (word = wf_span_word(&comment)).size % 2 == 0 && word.size <= (size_t)2 * WORD &&
                     wf_dump_read_number(word, 16, &number);)
    wf_dump_add_number(dump, number, word.size / 2);
}

// One listing may be of several files, and from LLVM 24 on it names the GPU of each.
bool wf_read_objdump(wf_span text, wf_object_visitor visitor) {
  static const char heading[] = "Disassembly of section ";
  wf_dump dump = {0};
  bool has_code = false;
  while (text.size) {
    wf_span line = wf_span_trim(wf_span_cut(&text, '\n')), rest = line, first = wf_span_word(&rest);
    const char *comment = wf_span_find(line, "//");
    const wf_machine *machine = wf_declared_machine(line);
    uint64_t address = 0;
    if (machine || wf_span_find(line, "file format elf")) {
      has_code |= wf_dump_finish(&dump, &visitor);
      dump.machine = machine;
    } else if (wf_span_starts(line, heading)) {
      wf_dump_end_section(&dump);
      rest = wf_span_after(line, strlen(heading));
      dump.name = wf_arena_copy(&dump.arena, wf_span_cut(&rest, ':')).data;
    } else if (comment) {
      note_wave_size(&dump, wf_span_first(line, (size_t)(comment - line.data)));
      add_addressed_words(&dump, wf_span_after(line, (size_t)(comment - line.data) + strlen("//")));
    } else if (wf_dump_read_number(first, 16, &address) &&
               wf_span_starts(rest, "<")) { // 0000000000001000 <name>:
      move_to(&dump, address);
      rest = wf_span_after(rest, 1);
      wf_dump_add_symbol(&dump, wf_span_cut(&rest, '>'));
    }
  }
  return wf_dump_finish(&dump, &visitor) || has_code;
}

// ---- Mesa: `s_mov_b32 m0, s2    ; befd0002` ----

// Returns false, and adds nothing, unless the comment is words and no more.
static bool add_words(wf_dump *dump, wf_span comment) {
  size_t before = dump->bytes.size;
  uint64_t number = 0;
  for (wf_span word; (word = wf_span_word(&comment)).size; wf_dump_add_number(dump, number, WORD))
    if (word.size != (size_t)2 * WORD || word.data[1] == 'x' || !wf_dump_read_number(word, 16, &number))
      return dump->bytes.size = before, false;
  return dump->bytes.size > before;
}

// ACO writes `(then repeated 3 times)` after an instruction that the code has four times.
static bool add_repeats(wf_dump *dump, wf_span count, size_t last_size) {
  uint64_t repeats = 0;
  if (!wf_dump_read_number(wf_first_word(count), 10, &repeats) || repeats > MOST_REPEATS ||
      last_size > WF_GCN_BYTES)
    return false;
  while (repeats-- && last_size) {
    char *copy = wf_buffer_extend(&dump->bytes, last_size);
    memcpy(copy, copy - last_size, last_size);
  }
  return true;
}

// Source may have words in some of its comments too, so most instructions must have them. A log may have
// several shaders, each under a heading such as `Pixel Shader:`, and with its IR between them.
bool wf_read_shader_dump(wf_span text, wf_object_visitor visitor) {
  static const char repeats[] = "(then repeated ";
  wf_dump dump = {0};
  size_t with_words = 0, without_words = 0, last_size = 0;
  for (int pass = 1; pass <= 2 && (pass == 1 || with_words > without_words); pass++) {
    const wf_object_visitor *listener = pass == 2 ? &visitor : NULL;
    size_t number = 1;
    for (wf_span rest = text; rest.size; number++) {
      wf_span comment = wf_span_trim(wf_span_cut(&rest, '\n')), statement = wf_span_cut(&comment, ';');
      size_t before = dump.bytes.size;
      bool is_missed = false;
      if (statement.size && add_words(&dump, comment)) {
        with_words++, last_size = dump.bytes.size - before;
        note_wave_size(&dump, statement);
      } else if (wf_span_starts(statement, repeats)) {
        is_missed = !add_repeats(&dump, wf_span_after(statement, strlen(repeats)), last_size);
      } else if (wf_span_find(statement, " Shader")) {
        (void)wf_dump_finish(&dump, listener), last_size = 0;
      } else { // a line of IR has a value such as %5
        is_missed = wf_looks_like_mnemonic(wf_first_word(statement)) && !wf_span_find(statement, "%");
      }
      without_words += is_missed && pass == 1;
      if (is_missed && pass == 2) wf_leave_out(visitor, "line %zu, which gives no words", number);
    }
    (void)wf_dump_finish(&dump, listener), last_size = 0;
  }
  return with_words > without_words;
}
