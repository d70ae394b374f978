#include "oracles/cases/case.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "isa/text/lexer.h"
#include "oracles/base/map.h"

const wf_verb_traits wf_verb_table[WF_VERB_COUNT] = {
    [WF_DIS] = {"dis", "disassembler", .takes_bytes = true, .version = '1'},
    [WF_ASM] = {"asm", "assembler", .version = '1'},
    [WF_ENC] = {"enc", "encoder", .version = '2'},
    [WF_KD] = {"kd", "reader of descriptors", .takes_bytes = true, .is_kernel = true, .version = '3'},
    [WF_FILE] = {"file", "assembler", .is_kernel = true, .version = '3'},
    [WF_LLC] = {"llc", "compiler", .is_kernel = true, .version = '3'}};

static const char *const statuses[] = {"ok",   "reject",      "unsupported", "illegal",    "crash",
                                       "hang", "unsupported", "unsupported", "unsupported"};

bool wf_verb_named(wf_span name, wf_verb *out) {
  for (*out = WF_DIS; *out < WF_VERB_COUNT; ++*out)
    if (name.size == strlen(wf_verb_name(*out)) && !strncasecmp(name.data, wf_verb_name(*out), name.size))
      return true;
  return false;
}

void wf_suit_version(wf_buffer *file, wf_verb verb) {
  char *version =
      wf_span_starts(wf_buffer_span(file), WF_CASE_FILE_MARK) ? file->data + strlen(WF_CASE_FILE_MARK) : NULL;
  if (version && *version >= '1' && *version < wf_verb_table[verb].version)
    *version = wf_verb_table[verb].version;
}

const char *wf_status_name(wf_status status) { return statuses[status]; }

static const char *borrower;
static const wf_gpu *lender;

void wf_machine_like(const char *name, const wf_gpu *like) { borrower = name, lender = like; }

static unsigned llvm_release = WF_OLDEST_LLVM;

void wf_machines_follow_llvm(unsigned release) { llvm_release = release; }

const wf_machine *wf_machine_named(wf_span cpu, wf_span features) {
  static wf_map numbers;
  static wf_machine **machines;
  static size_t count;
  if (!features.size) features = wf_span_of("-");
  bool ahead = borrower && wf_span_is(cpu, borrower);
  uint64_t hash = wf_hash(features, wf_hash(cpu, ahead)), *number = wf_map_at(&numbers, hash);
  if (machines && *number) return machines[*number - 1];
  wf_machine *machine = wf_allocate(1, sizeof *machine);
  *machine = (wf_machine){.cpu = wf_text("%.*s", WF_SPAN_ARGS(cpu)),
                          .features = wf_text("%.*s", WF_SPAN_ARGS(features)),
                          .hash = hash,
                          .ahead = ahead};
  machine->known = wf_target_open_for_llvm(&machine->target, ahead ? lender->name : machine->cpu,
                                           machine->features, llvm_release, &machine->error);
  machines = wf_grow(machines, count, sizeof(wf_machine *));
  machines[count] = machine;
  *number = ++count;
  return machine;
}

const wf_machine *wf_machine_of(const wf_target *target) {
  return wf_machine_named(wf_span_of(target->gpu == lender ? borrower : target->gpu->name),
                          wf_span_of(wf_target_features(target)));
}

uint64_t wf_case_hash(const wf_case *own_case) {
  return wf_hash(own_case->input, own_case->machine->hash + own_case->verb);
}

wf_outcome wf_case_unit(const wf_case *one, wf_unit *out) {
  if (wf_is_kernel_case(one)) return WF_UNDEFINED;
  if (one->verb == WF_DIS) return wf_decode_on(one->machine, one->input, out);
  if (one->verb == WF_ENC)
    return one->machine->known
               ? wf_parse_fields(&one->machine->target, one->input.data, one->input.size, out, NULL)
               : WF_UNDEFINED;
  return one->machine->known && wf_parse(&one->machine->target, one->input.data, one->input.size, NULL, out,
                                         NULL) == WF_ASSEMBLED
             ? WF_VALID
             : WF_UNDEFINED;
}

bool wf_as_fields(const wf_case *bytes, char room[WF_MAX_TEXT], wf_case *out) {
  wf_unit unit;
  if (bytes->verb != WF_DIS || wf_case_unit(bytes, &unit) != WF_VALID ||
      !wf_family_of(unit.target.gpu)->has_field_syntax || wf_ignored_bits(&unit, NULL))
    return false;
  *out = (wf_case){WF_ENC, bytes->machine, {room, wf_print_fields(&unit, room)}};
  return true;
}

bool wf_is_one_unit(const wf_case *one) {
  wf_unit unit;
  if (wf_is_kernel_case(one)) return true;
  if (one->verb != WF_ASM)
    return one->verb == WF_DIS || !one->machine->known || wf_case_unit(one, &unit) <= WF_ILLEGAL;
  if (!one->machine->known || !wf_family_of(one->machine->target.gpu)->has_programs)
    return wf_is_one_statement(one->input.data, one->input.size);
  wf_span text = wf_span_trim(one->input);
  return text.size && *text.data != '.' && !memchr(text.data, 0, text.size);
}

wf_span wf_encoder_request(const wf_case *fields, bool is_raw, char room[WF_MAX_TEXT]) {
  wf_unit unit;
  if (wf_case_unit(fields, &unit) > WF_ILLEGAL) return fields->input;
  (void)wf_print_fields(&unit, room);
  // The names come first, with a form among them only where the fields alone do not tell it.
  char *form = strstr(room, " form="), *second = strstr(room, " mnemonic_y="),
       *at = strchrnul((form     ? form
                        : second ? second
                                 : room) +
                           1,
                       ' ');
  if (!form) at = stpcpy(stpcpy(at, " form="), wf_form(&unit));
  for (size_t i = 0; i < wf_field_count(&unit); i++) {
    wf_field field;
    char value[WF_MAX_FIELD_VALUE];
    wf_field_peek(&unit, i, &field);
    if (is_raw)
      (void)snprintf(value, sizeof value, "%" PRIu64, field.value);
    else
      (void)wf_print_field_value(&unit, i, value);
    at = stpcpy(stpcpy(stpcpy(stpcpy(at, " "), field.name), "="), value);
  }
  *at = 0;
  return (wf_span){room, (size_t)(at - room)};
}

wf_case wf_case_trimmed(wf_case own_case) {
  wf_unit unit;
  if (own_case.verb == WF_DIS && !own_case.machine->ahead &&
      wf_decode_on(own_case.machine, own_case.input, &unit) <= WF_ILLEGAL)
    own_case.input.size = unit.size;
  return own_case;
}

static int hex_digit(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

static bool read_pairs(wf_span hex, char *out) {
  for (size_t i = 0; i + 1 < hex.size; i += 2) {
    int high = hex_digit(hex.data[i]), low = hex_digit(hex.data[i + 1]);
    if (high < 0 || low < 0) return false;
    out[i / 2] = (char)(high << 4 | low);
  }
  return hex.size % 2 == 0;
}

const char *wf_read_typed_bytes(wf_span text, bool words, wf_buffer *out) {
  static const bool separates[256] = {
      [' '] = true, ['\t'] = true, ['\r'] = true, ['\n'] = true, [','] = true, ['['] = true, [']'] = true};
  while (text.size) {
    wf_span item = {text.data, 0};
    while (item.size < text.size && !separates[wf_bytes_of(text)[item.size]]) item.size++;
    text = wf_span_after(text, item.size ? item.size : 1);
    bool prefixed = item.size > 2 && item.data[0] == '0' && (item.data[1] | 0x20) == 'x';
    if (prefixed) item = wf_span_after(item, 2);
    if (!item.size) continue;
    size_t size = words ? 4 : prefixed ? 1 : item.size / 2;
    if (words ? item.size > 8 || (item.size < 8 && !prefixed) : prefixed && item.size > 2)
      return words ? "a word is eight hex digits"
                   : "a byte with 0x has two hex digits at most; for 32-bit numbers use --words";
    char *bytes = wf_buffer_extend(out, size);
    if (!words && !prefixed) {
      if (!read_pairs(item, bytes)) return "expected pairs of hex digits";
      continue;
    }
    uint32_t value = 0;
    for (size_t i = 0; i < item.size; i++) {
      if (hex_digit(item.data[i]) < 0) return "expected hex digits";
      value = value << 4 | (uint32_t)hex_digit(item.data[i]);
    }
    for (size_t i = 0; i < size; i++) bytes[i] = (char)(value >> 8 * i);
  }
  return NULL;
}

static bool read_hex(wf_span hex, wf_arena *arena, wf_span *out) {
  hex = wf_span_trim(hex);
  if (wf_span_is(hex, "-")) hex.size = 0;
  char *bytes = wf_arena_take(arena, hex.size / 2);
  *out = (wf_span){bytes, hex.size / 2};
  if (read_pairs(hex, bytes)) return true;
  wf_buffer typed = {0};
  bool good = !wf_read_typed_bytes(hex, false, &typed);
  *out = wf_arena_copy(arena, wf_buffer_span(&typed));
  wf_buffer_free(&typed);
  return good;
}

bool wf_unescape(wf_span text, wf_arena *arena, wf_span *out) {
  *out = text;
  if (!text.size || !memchr(text.data, '\\', text.size)) return true;
  char *plain = wf_arena_take(arena, text.size);
  *out = (wf_span){plain, 0};
  for (size_t i = 0; i < text.size; i++) {
    char c = text.data[i];
    if (c == '\\') {
      c = (char)(++i < text.size ? text.data[i] : 0);
      if (c == 'x' && i + 2 < text.size && read_pairs((wf_span){text.data + i + 1, 2}, &c))
        i += 2;
      else if (c == 't' || c == 'n')
        c = c == 't' ? '\t' : '\n';
      else if (c != '\\')
        return false;
    }
    plain[out->size++] = c;
  }
  return true;
}

static size_t find_name(wf_span word, const char *const *names, size_t count) {
  word = wf_span_trim(word);
  size_t index = 0;
  while (index < count &&
         (word.size != strlen(names[index]) || strncasecmp(word.data, names[index], word.size) != 0))
    index++;
  return index;
}

#define BAD_ESCAPE "a backslash must start \\t, \\n, \\\\ or \\xNN"

const char *wf_read_case(wf_span *row, wf_arena *arena, wf_case *out) {
  wf_span verb = wf_span_cut(row, '\t'), cpu = wf_span_cut(row, '\t'), features = wf_span_cut(row, '\t');
  if (row->data == features.data + features.size)
    return "expected four columns separated by tabs: VERB, CPU, FEATURES and INPUT";
  wf_span input = wf_span_cut(row, '\t');
  *out = (wf_case){.machine = wf_machine_named(wf_span_trim(cpu), wf_span_trim(features))};
  if (!wf_verb_named(wf_span_trim(verb), &out->verb)) return "the verb is not dis, asm, enc, kd, file or llc";
  if (wf_verb_table[out->verb].takes_bytes)
    return read_hex(input, arena, &out->input) ? NULL : "the input of this verb is pairs of hex digits";
  return wf_unescape(input, arena, &out->input) ? NULL : BAD_ESCAPE;
}

const char *wf_read_answer(wf_span row, wf_verb verb, wf_arena *arena, wf_answer *out) {
  size_t index = find_name(wf_span_cut(&row, '\t'), statuses, WF_STATUS_UNRECORDED);
  if (index == WF_STATUS_UNRECORDED)
    return "the status is not one of ok, reject, unsupported, illegal, crash and hang";
  out->status = (wf_status)index;
  if (!read_hex(wf_span_cut(&row, '\t'), arena, &out->bytes))
    return "the bytes of the reply are not pairs of hex digits";
  if (wf_has_instruction(out) && !out->bytes.size && !wf_verb_table[verb].is_kernel)
    return "the reply has no bytes";
  return wf_unescape(row, arena, &out->text) ? NULL : BAD_ESCAPE;
}

static void write_column(wf_buffer *out, const char *text) {
  wf_buffer_escaped(out, wf_span_of(text));
  wf_buffer_text(out, "\t");
}

static void write_hex(wf_buffer *out, wf_span bytes) {
  wf_buffer_hex(out, bytes);
  if (!bytes.size) wf_buffer_text(out, "-");
}

void wf_put_input(wf_buffer *out, const wf_case *one) {
  (wf_verb_table[one->verb].takes_bytes ? wf_buffer_hex : wf_buffer_escaped)(out, one->input);
}

void wf_write_case(wf_buffer *out, const wf_case *own_case) {
  write_column(out, wf_verb_name(own_case->verb));
  write_column(out, own_case->machine->cpu);
  write_column(out, own_case->machine->features);
  if (wf_verb_table[own_case->verb].takes_bytes)
    write_hex(out, own_case->input);
  else
    wf_buffer_escaped(out, own_case->input);
}

void wf_write_answer(wf_buffer *out, const wf_answer *answer) {
  write_column(out, statuses[answer->status]);
  write_hex(out, answer->bytes);
  wf_buffer_text(out, "\t");
  wf_buffer_escaped(out, answer->text);
}

void wf_cases_add(wf_cases *list, wf_case one) {
  one.input = wf_arena_copy(&list->inputs, one.input);
  WF_PUSH(list->cases, list->count, one);
}

void wf_cases_free(wf_cases *list) {
  free(list->cases);
  wf_arena_free(&list->inputs);
  *list = (wf_cases){0};
}
