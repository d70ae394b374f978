#include "triage/shrink/properties.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "oracles/base/map.h"
#include "oracles/base/names.h"
#include "oracles/cases/patterns.h"
#include "oracles/cases/statement.h"
#include "oracles/judge/opcodes.h"

#define MOST_PROPERTIES 128 // of a long program, only the first fields count
#define LONGEST_SHAPE 200
#define LONGEST_MNEMONIC 64
#define NONE "-"

const char *const wf_loose_words[WF_MOST_LOOSE_WORDS] = {"word0", "word1", "word2",
                                                         "word3", "word4", "word5"};

static bool is_plain(char c) {
  return c >= ' ' && c <= '~' && c != '\'' && c != ';' && c != '%' && c != '\\';
}

void wf_put_quoted(wf_buffer *out, wf_span text) {
  wf_buffer_text(out, "'");
  while (text.size) {
    size_t plain = 0;
    while (plain < text.size && is_plain(text.data[plain])) plain++;
    wf_buffer_add(out, wf_span_first(text, plain));
    if (plain < text.size) wf_buffer_printf(out, "%%%02x", wf_bytes_of(text)[plain++]);
    text = wf_span_after(text, plain);
  }
  wf_buffer_text(out, "'");
}

wf_span wf_read_quoted(wf_span quoted, wf_buffer *out) {
  (void)wf_span_cut(&quoted, '\'');
  wf_span text = wf_span_cut(&quoted, '\'');
  for (size_t i = 0; i < text.size; i++) {
    char c = text.data[i];
    if (c == '%' && i + 2 < text.size) {
      c = (char)strtoul((char[]){text.data[i + 1], text.data[i + 2], 0}, NULL, 16);
      i += 2;
    }
    *wf_buffer_extend(out, 1) = c;
  }
  return quoted;
}

const char *wf_site_form(const wf_unit *unit) {
  if (!*wf_second_mnemonic(unit)) return *wf_form(unit) ? wf_form(unit) : NONE;
  char name[WF_LONGEST_SITE_NAME];
  (void)snprintf(name, sizeof name, "%s::%s", wf_form(unit), wf_second_mnemonic(unit));
  return wf_intern(wf_span_of(name));
}

const char *wf_site_name(const wf_properties *properties, char room[WF_LONGEST_SITE_NAME]) {
  char *end = mempcpy(room, properties->opcode, strnlen(properties->opcode, WF_LONGEST_SITE_NAME / 2 - 1));
  *end++ = '/';
  *(char *)mempcpy(end, properties->form, strnlen(properties->form, WF_LONGEST_SITE_NAME / 2 - 1)) = 0;
  return room;
}

// ---- Named registers ----

typedef struct {
  const wf_target *target;
  wf_map numbers; // of the names, from 1
  const char **names;
  size_t count;
} register_names;

static uint64_t register_key(const wf_target *target, uint32_t code, uint32_t width) {
  return wf_hash((wf_span){(char *)(uint32_t[]){code, width}, 2 * sizeof code}, wf_target_number(target));
}

static void note_register(void *context, const char *word) {
  register_names *to = context;
  wf_operand operand;
  if (!isalpha((unsigned char)*word) || !wf_operand_read(to->target, word, strlen(word), &operand)) return;
  uint64_t *number = wf_map_at(&to->numbers, register_key(to->target, operand.named, operand.width));
  if (*number && strlen(to->names[*number - 1]) >= strlen(word)) return; // src_scc is the usual name of scc
  WF_PUSH(to->names, to->count, word);
  *number = to->count;
}

const char *wf_register_name(const wf_target *target, uint32_t code, uint32_t width) {
  static register_names all;
  all.target = target;
  if (wf_map_add(&all.numbers, register_key(target, UINT32_MAX, 0)))
    wf_each_word(target, note_register, &all);
  uint64_t number = wf_map_get(&all.numbers, register_key(target, code, width));
  return number ? all.names[number - 1] : NULL;
}

// ---- Gathering ----

typedef struct {
  wf_properties *out;
  wf_arena *arena;
  wf_claim items[MOST_PROPERTIES];
  size_t count;
  wf_buffer name; // room for the name of a word
} gathering;

static void add(gathering *to, wf_claim next) {
  if (to->count < MOST_PROPERTIES) to->items[to->count++] = next;
}

static void add_number(gathering *to, const char *name, uint64_t value, uint64_t mask) {
  add(to, (wf_claim){.field = name, .value = value, .mask = mask});
}

static const char *joined(wf_arena *arena, const char *first, const char *second, const char *third) {
  char *text = wf_arena_take(arena, strlen(first) + strlen(second) + strlen(third) + 3),
       *end = stpcpy(text, first);
  if (*second) end = stpcpy(stpcpy(end, " "), second);
  if (*third) (void)stpcpy(stpcpy(end, " "), third);
  return text;
}

static uint64_t little_endian(wf_span bytes, size_t start, size_t size) {
  uint64_t value = 0;
  for (size_t i = 0; i < size && start + i < bytes.size; i++)
    value |= (uint64_t)wf_bytes_of(bytes)[start + i] << 8 * i;
  return value;
}

static void add_loose_bytes(gathering *to, const char *count_name, wf_span bytes) {
  bytes = wf_span_first(bytes, WF_MOST_LOOSE_WORDS * WF_WORD_SIZE);
  add_number(to, count_name, bytes.size, 31);
  for (size_t i = 0; i * WF_WORD_SIZE < bytes.size; i++)
    add_number(to, wf_loose_words[i], little_endian(bytes, i * WF_WORD_SIZE, WF_WORD_SIZE), UINT32_MAX);
}

// The core marks ignored bits only in an instruction, so in other bytes they are held against the plain
// example.
static void add_other_bits(gathering *to, const wf_unit *unit, wf_span bytes) {
  wf_unit plain;
  uint8_t own[WF_MAX_BYTES];
  uint64_t masks[2];
  if (!wf_example_like(unit, &plain)) return;
  wf_span usual = {(char *)own, wf_encode(&plain, own)};
  size_t start = wf_other_masks(&plain, masks);
  for (size_t i = 0; i < 2; i++, start += sizeof *masks) {
    size_t size = start < bytes.size ? wf_span_first(wf_span_after(bytes, start), sizeof *masks).size : 0;
    add_number(to, wf_other_fields[i],
               (little_endian(bytes, start, size) ^ little_endian(usual, start, size)) & masks[i], 0);
  }
}

static void add_unit(gathering *to, const wf_unit *unit, wf_defect defect) {
  wf_properties *out = to->out;
  wf_claims fields = wf_claims_of_unit(unit);
  size_t others = WF_COUNT(wf_other_fields);
  bool is_program =
      wf_lookahead(&unit->target) > WF_GCN_BYTES; // in which each statement can have a field of one name
  for (size_t i = 0; i + others < fields.count && i < MOST_PROPERTIES / 2; i++) {
    bool is_cut_off = defect == WF_DEFECT_CUT && !strcmp(fields.items[i].field, WF_LITERAL);
    if (!is_cut_off && (!is_program || wf_claim_on(&fields, fields.items[i].field) == &fields.items[i]))
      add(to, fields.items[i]);
  }
  for (size_t i = fields.count - others; !defect && i < fields.count; i++) add(to, fields.items[i]);
  wf_claims_free(&fields);
  if (defect) add_other_bits(to, unit, out->one.input);
  out->has_unit = true;
  out->format = wf_format(unit);
  out->opcode = defect == WF_DEFECT_OPCODE ? "(unassigned)" : wf_mnemonic(unit);
  out->form = wf_site_form(unit);
  if (defect == WF_DEFECT_OPCODE) {
    char *form = wf_text("%s:%s", out->format, wf_form(unit));
    out->form = wf_intern(wf_span_of(form));
    free(form);
    add_number(to, WF_OPCODE_NUMBER, wf_opcode_in(unit, out->one.input), wf_opcode_mask(unit));
  }
  out->has_odd_bits = !defect && (wf_ignored_bits(unit, NULL) || wf_inexpressible_bits(unit, NULL));
}

static void add_bytes(gathering *to, const wf_unit *unit) {
  wf_span bytes = to->out->one.input;
  if (!to->out->has_unit) {
    add_loose_bytes(to, WF_SIZE, bytes);
    return;
  }
  add_number(to, WF_MISSING, unit->size > bytes.size ? unit->size - bytes.size : 0, 31);
  add_loose_bytes(to, WF_FOLLOWING, wf_span_after(bytes, wf_span_first(bytes, unit->size).size));
}

// ---- Words ----

static void add_shape(gathering *to, const char *place, wf_span shape, wf_claim claim) {
  to->name.size = 0;
  wf_buffer_text(&to->name, place);
  wf_buffer_text(&to->name, " ");
  wf_put_quoted(&to->name, wf_span_first(shape, LONGEST_SHAPE));
  claim.field = wf_arena_copy(to->arena, wf_buffer_span(&to->name)).data;
  add(to, claim);
}

// A word with several integers stays as it is, since it is how they go together that matters.
static void add_word(gathering *to, const char *place, wf_span word) {
  const wf_machine *machine = to->out->one.machine;
  wf_buffer shape = {0};
  wf_operand operand;
  wf_claim claim = {0};
  size_t integers = wf_put_shape(&shape, word, &claim.value);
  const char *name =
      !integers && machine->known && wf_operand_read(&machine->target, word.data, word.size, &operand)
          ? wf_register_name(&machine->target, operand.named, operand.width)
          : NULL;
  if (name && wf_span_is(word, name)) {
    shape.size = 0;
    wf_buffer_printf(&shape, WF_NAMED_REGISTER "%u>", operand.width);
    add_shape(to, place, wf_buffer_span(&shape), (wf_claim){.value = operand.named, .is_operand = true});
  } else if (integers == 1 && !wf_span_find(word, "$")) {
    wf_span core = wf_without_modifiers(word);
    claim.mask = wf_register_prefix(core.data, core.size) == 1 ? 511 : UINT64_MAX;
    add_shape(to, place, wf_buffer_span(&shape), claim);
  } else {
    add_shape(to, place, word, (wf_claim){0});
  }
  wf_buffer_free(&shape);
}

// `*` stands for the opcode, so that one shape serves them all.
static void put_mnemonic_shape(wf_buffer *out, wf_span word, const char *opcode) {
  bool is_own = wf_span_starts(word, opcode);
  wf_buffer_text(out, is_own ? "*" : "");
  wf_buffer_add(out, wf_span_after(word, is_own ? strlen(opcode) : 0));
}

static void add_words(gathering *to, const wf_words *words) {
  wf_span text = to->out->one.input, mnemonic = words->count ? words->items[0] : (wf_span){text.data, 0};
  wf_buffer shape = {0};
  put_mnemonic_shape(&shape, mnemonic, to->out->opcode);
  add_shape(to, WF_MNEMONIC_WORD, wf_buffer_span(&shape), (wf_claim){0});
  add_number(to, WF_OPERAND_COUNT, words->operands, 0);
  for (size_t i = 1; i < words->count; i++) {
    char place[sizeof WF_OPERAND_WORD + 2] = WF_OPERAND_WORD, *digit = place + strlen(WF_OPERAND_WORD);
    if (i > 9) *digit++ = (char)('0' + i / 10);
    *digit = (char)('0' + i % 10);
    add_word(to, i <= words->operands ? place : WF_MODIFIER_WORD, words->items[i]);
  }
  (void)wf_put_shape(&shape, wf_span_after(text, (size_t)(mnemonic.data - text.data) + mnemonic.size),
                     &(uint64_t){0});
  add_shape(to, WF_WHOLE_TEXT, wf_buffer_span(&shape), (wf_claim){0});
  wf_buffer_free(&shape);
}

static const char *name_or(wf_span word, const char *otherwise, wf_arena *arena) {
  if (!word.size || word.size > LONGEST_MNEMONIC) return otherwise;
  char *name = (char *)wf_arena_copy(arena, word).data;
  for (size_t i = 0; i < word.size; i++) {
    if (!isalnum((unsigned char)name[i]) && name[i] != '_') return otherwise;
    name[i] = (char)tolower((unsigned char)name[i]);
  }
  return name;
}

// The site of a refused statement goes by how its mnemonic is written.
static void add_text(gathering *to) {
  wf_properties *out = to->out;
  const wf_machine *machine = out->one.machine;
  wf_words words = wf_split_statement(out->one.input);
  if (!out->has_unit) {
    wf_span word = words.count ? words.items[0] : (wf_span){"", 0}, bare = wf_without_suffix(word);
    const char *meaning =
        machine->known && word.size ? wf_meaning(&machine->target, bare.data, bare.size) : NULL;
    out->opcode = meaning ? meaning : name_or(bare, out->opcode, to->arena);
    out->form = name_or(wf_span_after(word, bare.size + (bare.size < word.size)), NONE, to->arena);
  }
  add_words(to, &words);
}

bool wf_may_have_state(const wf_case *one, const char *state) {
  wf_unit unit;
  return wf_span_is(wf_first_word(wf_span_of(state)), wf_state_of(one, &unit).kind);
}

wf_properties wf_properties_of(const wf_case *one, wf_arena *arena) {
  wf_unit unit;
  wf_state read = wf_state_of(one, &unit);
  wf_properties out = {*one, joined(arena, read.kind, read.reason, read.culprit), "(unknown)", NONE,
                       .format = ""};
  gathering state;
  state.out = &out, state.arena = arena, state.count = 0, state.name = (wf_buffer){0};
  if (read.defect != WF_DEFECT_FORMAT) add_unit(&state, &unit, read.defect);
  if (wf_is_kernel_case(one)) out.opcode = WF_KERNELS;
  if (one->verb == WF_DIS) add_bytes(&state, &unit);
  if (one->verb == WF_ASM) add_text(&state);
  wf_buffer_free(&state.name);
  size_t size = state.count * sizeof *state.items;
  out.values =
      (wf_claims){.items = memcpy(wf_arena_aligned(arena, size), state.items, size), .count = state.count};
  return out;
}

wf_properties wf_properties_of_row(const wf_answer_row *row, wf_arena *arena) {
  const wf_answer *answer = &row->judgement.answer;
  if (!row->ends_core && !wf_is_own_statement(row)) return wf_properties_of(&row->one, arena);
  wf_properties out = {.opcode = "(unknown)", .form = NONE, .format = ""};
  if (!row->ends_core && wf_has_instruction(answer))
    out = wf_properties_of(&(wf_case){WF_DIS, row->one.machine, answer->bytes}, arena);
  out.one = row->one, out.state = "";
  return out;
}

uint64_t wf_class_of_operand(const wf_machine *machine, uint64_t code) {
  char name[WF_MAX_OPERAND_NAME] = "";
  if (machine->known) wf_operand_name(&machine->target, (uint32_t)code, name);
  if (!isalpha((unsigned char)*name)) return strchr(name, '.') ? WF_FLOAT_CLASS : WF_FLOAT_CLASS + 1;
  return wf_hash(
      (wf_span){name, wf_span_starts(wf_span_of(name), "code") ? strlen(name) : strcspn(name, "0123456789")},
      0);
}
