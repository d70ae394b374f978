// What a subject's assembler takes for each operand of an instruction, and which forms and modifiers it has.
#include <fnmatch.h>
#include <stdlib.h>

#include "oracles/learn/survey.h"

#define SPACING 32 // between the registers of two operands, so that no tuples overlap
#define MOST_ELEMENTS 4

// One statement that assembles, from which the probes are made.
typedef struct {
  wf_survey *survey;
  const wf_machine *machine;
  wf_span text, bytes;
  wf_words words;
} statement;

// A flag holds where the statement assembles to other bytes with this suffix and this modifier.
static const struct {
  const char *flag, *formats, *suffix, *modifier;
} flag_probes[] = {
    {"e64", "VOP[12]", "_e64", ""},
    {"dpp", "VOP@([123C]|3P)", "", "row_share:1"},
    {"dpp", "VOP@([123C]|3P)", "", "row_newbcast:1"},
    {"dpp", "VOP@([123C]|3P)", "", "row_shl:1"},
    {"sdwa", "VOP[12C]", "_sdwa", ""},
    {"clamp", "@(VOP[123C]|VOP3P|WMMA)", "", "clamp"},
    {"omod", "VOP[123]", "", "mul:2"},
    {"bitop3", "VOP@(3|D3)", "", "bitop3:1"},
    {"byte_sel", "VOP3", "", "byte_sel:1"},
    {"source_byte_sel", "VOP1", "", "byte_sel:1"},
    {"scale_sel", "VOP3", "", "scale_sel:1"},
    {"swap_controls", "VOP1", "_e64", "bound_ctrl:1"},
    {"neg", "MFMA", "", "neg:[1,0,0]"},
    {"index_key", "WMMA", "", "index_key:1"},
    {"reuse", "WMMA", "", "matrix_a_reuse"},
    {"two_offsets", "DS", "", "offset1:1"},
    {"store", "@(M?BUF|FLAT|GLOBAL|SCRATCH|MIMG)", "", "th:TH_STORE_NT"},
    {"atomic", "@(M?BUF|FLAT|GLOBAL|SCRATCH|MIMG)", "", "th:TH_ATOMIC_CASCADE_RT"},
    {"d16", "MIMG", "", "d16"},
};

// Modifiers that are lists of bits. `first_bit` is where the encoding has the first of them.
static const struct {
  const char *flag, *formats;
  unsigned first_bit;
} list_probes[] = {
    {"op_sel", "VOP@([123]|3P)", 11}, {"neg_lo", "@(VOP3P|WMMA)", 61}, {"neg_hi", "@(VOP3P|WMMA)", 8}};

static bool is_format(const wf_observed *observed, const char *formats) {
  return !fnmatch(formats, observed->format, FNM_EXTMATCH);
}

// The bytes of the statement with `with` in place of `part`, and a modifier after it. Empty if it is refused.
static wf_span assemble(const statement *base, wf_span part, const char *with, const char *modifier) {
  size_t before = (size_t)(part.data - base->text.data);
  wf_span after = wf_span_after(base->text, before + part.size);
  char *text = wf_text("%.*s%s%.*s%s%s", (int)before, base->text.data, with, WF_SPAN_ARGS(after),
                       *modifier ? " " : "", modifier);
  wf_answer answer = wf_survey_ask(base->survey, (wf_case){WF_ASM, base->machine, wf_span_of(text)});
  free(text);
  return answer.status == WF_STATUS_OK ? answer.bytes : (wf_span){0};
}

static wf_span with_operand(const statement *base, const wf_observed_slot *slot, const char *operand) {
  return assemble(base, base->words.items[slot->word], operand, "");
}

static wf_span with_modifier(const statement *base, const char *suffix, const char *modifier) {
  return assemble(base, wf_span_after(base->words.items[0], base->words.items[0].size), suffix, modifier);
}

static bool changes(const statement *base, wf_span bytes) {
  return bytes.size && !wf_span_equal(bytes, base->bytes);
}

static void put_register(wf_buffer *out, char file, size_t first, uint32_t width) {
  wf_buffer_printf(out, width > 1 ? "%c[%zu:%zu]" : "%c%zu", file, first, first + width - 1);
}

static bool takes_file(const statement *base, const wf_observed_slot *slot, char file) {
  wf_span own = base->words.items[slot->word];
  wf_buffer name = {0};
  put_register(&name, file, file == 's' ? 4 : SPACING * (slot->word - 1), slot->width);
  bool takes = *own.data == file || with_operand(base, slot, name.data).size;
  wf_buffer_free(&name);
  return takes;
}

// The type of an operand decides which bit pattern is the inline constant 1.0, and which is -1.
static wf_constants probe_constants(const statement *base, const wf_observed_slot *slot) {
  wf_span one = with_operand(base, slot, "1.0"), minus_one = with_operand(base, slot, "-1");
  bool is_f16 = wf_span_equal(one, with_operand(base, slot, "0x3c00")),
       is_bf16 = wf_span_equal(one, with_operand(base, slot, "0x3f80")),
       is_32 = wf_span_equal(one, with_operand(base, slot, "0x3f800000")),
       is_64 = wf_span_equal(one, with_operand(base, slot, "0x3ff0000000000000")),
       is_narrow = wf_span_equal(minus_one, with_operand(base, slot, "0xffff"));
  if (!one.size) return WF_CONSTANTS_UNKNOWN;
  if (is_f16) return is_narrow ? WF_CONSTANTS_F16 : WF_CONSTANTS_V2F16;
  if (is_bf16) return is_narrow ? WF_CONSTANTS_BF16 : WF_CONSTANTS_V2BF16;
  return is_32 ? WF_CONSTANTS_32 : is_64 ? WF_CONSTANTS_64 : WF_CONSTANTS_I16;
}

static void probe_slot(const statement *base, wf_observed_slot *slot) {
  static const char lds[] = "src_lds_direct";
  bool has_lds = wf_operand_read(&base->survey->like, lds, strlen(lds), &(wf_operand){0});
  bool takes_exec = with_operand(base, slot, slot->width == 1 ? "exec_lo" : "exec").size;
  slot->takes = (takes_file(base, slot, 'v') ? WF_TAKES_VGPR : 0) |
                (takes_file(base, slot, 'a') ? WF_TAKES_AGPR : 0) |
                (takes_file(base, slot, 's') ? WF_TAKES_SGPR : 0) | (takes_exec ? WF_TAKES_EXEC : 0) |
                (with_operand(base, slot, "-1").size ? WF_TAKES_INLINE : 0) |
                (has_lds && with_operand(base, slot, lds).size ? WF_TAKES_LDS : 0);
  slot->constants = probe_constants(base, slot);
  char *negated = wf_text("-%.*s", WF_SPAN_ARGS(base->words.items[slot->word]));
  slot->has_modifiers = with_operand(base, slot, negated).size;
  free(negated);
}

// The bit that one element of a list sets, as the `map` of forms.tbl has it.
static char probe_element(const statement *base, size_t list, size_t element) {
  char *modifier = wf_text("%s:[%.*s1]", list_probes[list].flag, (int)(2 * element), "0,0,0,");
  wf_span plain = with_modifier(base, "_e64", ""), bytes = with_modifier(base, "_e64", modifier);
  free(modifier);
  if (!bytes.size || bytes.size != plain.size) return 'x';
  for (unsigned i = 0, bit = list_probes[list].first_bit; i < MOST_ELEMENTS && bit / 8 < bytes.size;
       i++, bit++)
    if ((bytes.data[bit / 8] ^ plain.data[bit / 8]) >> bit % 8 & 1) return (char)('0' + i);
  return '_';
}

// The usual map has a bit for each source, and outside VOP3P one for the destination.
static void probe_list(const statement *base, const wf_observed *observed, size_t list, wf_buffer *flags) {
  char map[MOST_ELEMENTS + 1] = "", usual[MOST_ELEMENTS + 1] = "";
  size_t length = 0;
  for (size_t i = 1; i < MOST_ELEMENTS; i++)
    if (observed->slots[i].word) usual[length++] = (char)('0' + i - 1);
  if (is_format(observed, "VOP[123]")) usual[length++] = '3';
  for (size_t i = 0; i < MOST_ELEMENTS; i++) map[i] = probe_element(base, list, i);
  for (size_t end = MOST_ELEMENTS; end > length && map[end - 1] > '9';) map[--end] = 0;
  if (!strpbrk(map, "0123")) return;
  wf_buffer_printf(flags, " %s%s%s", list_probes[list].flag, strcmp(map, usual) ? "=" : "",
                   strcmp(map, usual) ? map : "");
}

static bool is_exempt_from_alignment(const statement *base, const wf_observed_slot *slot) {
  if (slot->width < 2 || assemble(base, base->text, "v_ceil_f64 v[1:2], v[4:5]", "").size) return false;
  wf_buffer odd = {0};
  put_register(&odd, 'v', 1, slot->width);
  bool takes = with_operand(base, slot, odd.data).size;
  wf_buffer_free(&odd);
  return takes;
}

// The flags that show in what is refused, or in the text itself.
static void probe_special_flags(const statement *base, const wf_observed *observed, wf_buffer *flags) {
  bool broadcasts = changes(base, with_modifier(base, "", "row_share:1")) ||
                    changes(base, with_modifier(base, "", "row_newbcast:1"));
  if (!with_modifier(base, "", "row_shl:1").size && broadcasts) wf_buffer_text(flags, " dpp64");
  if (is_format(observed, "MFMA") && !with_modifier(base, "", "abid:1").size)
    wf_buffer_text(flags, " f8f6f4");
  if (is_format(observed, "MFMA") && observed->slots[3].width != observed->slots[0].width)
    wf_buffer_text(flags, " sparse");
  if (is_format(observed, "WMMA") && with_modifier(base, "", "matrix_a_fmt:MATRIX_FMT_BF8").size)
    wf_buffer_text(flags, " f8f6f4");
  if (is_format(observed, "@(DS|GLOBAL)") && is_exempt_from_alignment(base, observed->slots))
    wf_buffer_text(flags, " unaligned");
  if (is_format(observed, "@(MUBUF|GLOBAL|SCRATCH)") &&
      base->words.operands > 1) { // a load to LDS has no destination
    const wf_span *words = base->words.items;
    if (assemble(base, (wf_span){words[1].data, (size_t)(words[2].data - words[1].data)}, "", "lds").size)
      wf_buffer_text(flags, " to_lds");
  }
  const char *middle = wf_span_find(base->text, " :: ");
  if (!middle) return;
  wf_span first = wf_span_first(base->text, (size_t)(middle - base->text.data));
  char *swapped =
      wf_text("%.*s :: %.*s", WF_SPAN_ARGS(wf_span_after(base->text, first.size + strlen(" :: "))),
              WF_SPAN_ARGS(first));
  wf_buffer_text(flags, assemble(base, base->text, swapped, "").size == base->bytes.size ? " x y" : " y");
  free(swapped);
}

static const char *probe_flags(const statement *base, const wf_observed *observed) {
  wf_buffer flags = {0};
  const char *last = "";
  for (size_t i = 0; i < WF_COUNT(flag_probes); i++) {
    if (!is_format(observed, flag_probes[i].formats) ||
        !changes(base, with_modifier(base, flag_probes[i].suffix, flag_probes[i].modifier)) ||
        !strcmp(last, flag_probes[i].flag))
      continue;
    wf_buffer_printf(&flags, " %s", last = flag_probes[i].flag);
  }
  for (size_t i = 0; i < WF_COUNT(list_probes); i++)
    if (is_format(observed, list_probes[i].formats)) probe_list(base, observed, i, &flags);
  probe_special_flags(base, observed, &flags);
  const char *text = wf_intern(wf_span_trim(wf_buffer_span(&flags)));
  wf_buffer_free(&flags);
  return text;
}

// The decoded text without its suffix, so that the assembler may choose any form. With `spreads`, the vector
// registers are moved apart.
static wf_buffer plain_text(const wf_observed *observed, bool spreads) {
  wf_words words = wf_split_statement(observed->text);
  wf_buffer text = {0};
  wf_buffer_add(&text, wf_without_suffix(words.items[0]));
  const char *done = words.items[0].data + words.items[0].size;
  for (size_t word = 1; spreads && word < words.count; word++) {
    for (const wf_observed_slot *slot = observed->slots; slot < observed->slots + WF_SLOTS; slot++) {
      wf_span own = words.items[word];
      if (slot->word != word || (*own.data != 'v' && *own.data != 'a')) continue;
      wf_buffer_add(&text, (wf_span){done, (size_t)(own.data - done)});
      put_register(&text, *own.data, SPACING * (word - 1), slot->width);
      done = own.data + own.size;
    }
  }
  wf_buffer_add(&text, wf_span_after(observed->text, (size_t)(done - observed->text.data)));
  return text;
}

static void note_text(wf_survey *survey, wf_observed *observed) {
  wf_answer halves = {0};
  if (survey->in_true16)
    halves = wf_survey_ask(survey, (wf_case){WF_DIS, survey->in_true16, observed->bytes});
  wf_words words = wf_split_statement(observed->text), with_halves = wf_split_statement(halves.text);
  bool is_slot[WF_MOST_WORDS] = {0};
  for (wf_observed_slot *slot = observed->slots; slot < observed->slots + WF_SLOTS; slot++) {
    is_slot[slot->word] = true;
    slot->is_half =
        slot->word && slot->word < with_halves.count && wf_span_find(with_halves.items[slot->word], ".l");
  }
  wf_buffer shapes = {0};
  uint64_t number = 0;
  for (size_t i = 1; i < words.count; i++)
    if (!is_slot[i] && !wf_span_is(words.items[i], observed->mnemonic))
      (void)wf_put_shape(&shapes, words.items[i], &number);
  observed->other_text = wf_intern(wf_buffer_span(&shapes));
  wf_buffer_free(&shapes);
}

static void probe(wf_survey *survey, wf_observed *observed) {
  note_text(survey, observed);
  observed->flags = "";
  observed->assembles = false;
  for (int spreads = 0; spreads <= 1 && !observed->assembles; spreads++) {
    wf_buffer text = plain_text(observed, spreads);
    statement base = {survey,
                      observed->needs_true16 ? survey->in_true16 : survey->machine,
                      wf_buffer_span(&text),
                      {0},
                      wf_split_statement(wf_buffer_span(&text))};
    wf_answer answer = wf_survey_ask(survey, (wf_case){WF_ASM, base.machine, base.text});
    base.bytes = answer.bytes;
    observed->assembles = answer.status == WF_STATUS_OK;
    for (wf_observed_slot *slot = observed->slots; observed->assembles && slot < observed->slots + WF_SLOTS;
         slot++)
      if (slot->word) probe_slot(&base, slot);
    if (observed->assembles) observed->flags = probe_flags(&base, observed);
    wf_buffer_free(&text);
  }
}

void wf_probe_operands(wf_survey *survey) {
  do {
    for (size_t i = 0; i < survey->count; i++) probe(survey, &survey->found[i]);
  } while (wf_survey_flush(survey));
}
