// Which opcodes a subject decodes. Each is written into the example of every kind of row that its format has,
// since a decoder may refuse bits that the instruction has no use for.
#include <stdlib.h>

#include "oracles/learn/survey.h"

#define FILE_SIZE 256 // registers; an operand code modulo this is the register's number in any file

typedef struct {
  size_t index;
  wf_row row;
  wf_unit example;
  unsigned top_opcode_bit;
} model;

typedef struct {
  wf_observed seen;
  int score;
  unsigned top_opcode_bit;
  size_t likeness; // of the mnemonic to the most alike one that the format has on the known GPU
  bool is_dual;
} candidate;

size_t wf_likeness(const char *a, const char *b) {
  size_t first = strlen(a), second = strlen(b), shorter = first < second ? first : second, start = 0, end = 0;
  while (start < shorter && a[start] == b[start]) start++;
  while (start + end < shorter && a[first - 1 - end] == b[second - 1 - end]) end++;
  return start + end;
}

static bool read_model(const wf_survey *survey, size_t index, model *out) {
  uint8_t mask[WF_MAX_BYTES];
  if (!wf_row_at(&survey->like, index, &out->row, &out->example)) return false;
  out->index = index;
  wf_opcode_bits(&out->example, mask);
  out->top_opcode_bit = 0;
  for (unsigned bit = 0; bit < 32; bit++)
    if (mask[bit / 8] >> bit % 8 & 1) out->top_opcode_bit = bit;
  return out->top_opcode_bit;
}

// The number of the register that the example has in this field, or FILE_SIZE.
static uint32_t register_in(const wf_unit *example, wf_span field) {
  for (size_t i = 0, count = wf_field_count(example); i < count; i++) {
    wf_field each;
    wf_operand operand;
    wf_field_peek(example, i, &each);
    if (wf_span_is(field, each.name) && wf_operand_get(example, i, &operand))
      return operand.named % FILE_SIZE;
  }
  return FILE_SIZE;
}

// An example has another register in each field, so a register in the text tells its slot. Returns how many
// words are slots.
static int place_slots(const model *from, const wf_words *words, size_t first, wf_observed *to) {
  bool is_taken[WF_MOST_WORDS] = {0};
  int placed = 0;
  wf_span fields = wf_span_of(from->row.slot_fields);
  for (wf_observed_slot *slot = to->slots; slot < to->slots + WF_SLOTS; slot++) {
    uint32_t number = register_in(&from->example, wf_span_cut(&fields, ','));
    for (size_t i = first; i < words->count && !slot->word; i++) {
      wf_span word = words->items[i];
      wf_operand read;
      if (word.size > 2 && word.data[word.size - 2] == '.') word.size -= 2;
      if (is_taken[i] || !wf_operand_read(&from->example.target, word.data, word.size, &read) ||
          !read.width || read.named % FILE_SIZE != number)
        continue;
      *slot = (wf_observed_slot){.word = i, .width = read.width};
      is_taken[i] = true;
      placed++;
    }
  }
  return placed;
}

// The best answer has the most slots and the fewest other words. The known row of the same mnemonic beats
// all.
static void consider(const model *from, uint32_t opcode, wf_span bytes, wf_answer answer, bool needs_true16,
                     candidate *best) {
  wf_words words = wf_split_statement(answer.text);
  bool is_dual = *wf_second_mnemonic(&from->example);
  size_t first = 0;
  while (is_dual && ++first < words.count && !wf_span_starts(words.items[first], "v_dual")) continue;
  if (first >= words.count) return;
  candidate next = {{.mnemonic = wf_intern(wf_without_suffix(words.items[first])),
                     .format = from->row.format,
                     .opcode = opcode,
                     .model = from->index,
                     .bytes = bytes,
                     .text = answer.text,
                     .needs_true16 = needs_true16},
                    .top_opcode_bit = from->top_opcode_bit,
                    .is_dual = is_dual};
  next.score = 4 * place_slots(from, &words, first + 1, &next.seen) - (int)words.count;
  if (!strcmp(next.seen.mnemonic, from->row.mnemonic)) next.score += 50;
  if (answer.status == WF_STATUS_ILLEGAL) next.score -= 100;
  if (!best->seen.mnemonic || next.score > best->score) *best = next;
}

// Returns whether the subject decodes it.
static bool try_opcode(wf_survey *survey, const model *from, uint32_t opcode, bool true16, candidate *best) {
  uint8_t bytes[WF_MAX_BYTES] = {0};
  size_t size = wf_encode(&from->example, bytes);
  wf_row_write_opcode(&survey->like, from->index, opcode, bytes);
  wf_answer answer = wf_survey_ask(
      survey, (wf_case){WF_DIS, true16 ? survey->in_true16 : survey->machine, {(char *)bytes, size}});
  bool decodes = wf_has_instruction(&answer) && answer.bytes.size == size && answer.text.size;
  // Only LLVM's marks count against a model: the core also calls illegal what LLVM shows without one.
  if (decodes && !wf_is_llvm(survey->subject)) answer.status = WF_STATUS_OK;
  if (decodes) consider(from, opcode, answer.bytes, answer, true16, best);
  return decodes;
}

// A new instruction may have no destination, though all known ones of its format have one.
static void add_without_destination(model from, model **to, size_t *count) {
  wf_field first;
  if (*from.row.slot_fields == '-' || *wf_second_mnemonic(&from.example)) return;
  wf_field_peek(&from.example, 0, &first);
  if (!wf_span_starts(wf_span_of(from.row.slot_fields), first.name) ||
      wf_field_set(&from.example, 0, 0) != WF_VALID)
    return;
  from.row.slot_fields += strlen(first.name);
  WF_PUSH(*to, *count, from);
}

// One model for each way to fill the format's fields.
static size_t choose_models(const wf_survey *survey, const char *format, model **out) {
  wf_map seen = {0};
  size_t count = 0;
  *out = NULL;
  for (size_t i = 0; i < wf_row_count(&survey->like); i++) {
    model next;
    uint8_t bytes[WF_MAX_BYTES];
    if (!read_model(survey, i, &next) || next.row.format != format) continue;
    size_t size = wf_encode(&next.example, bytes);
    wf_row_write_opcode(&survey->like, i, 0, bytes);
    if (!wf_map_add(&seen, wf_hash((wf_span){(char *)bytes, size}, wf_hash_text(next.row.slot_fields, 0))))
      continue;
    WF_PUSH(*out, count, next);
    if (wf_map_add(&seen, wf_hash_text(next.row.slot_fields, size)))
      add_without_destination(next, out, &count);
  }
  wf_map_free(&seen);
  return count;
}

// Tries the known rows of the mnemonic that was found, and notes how well the mnemonic suits the format.
static void refine(wf_survey *survey, const wf_row *rows, candidate *best) {
  size_t likeness = 0;
  for (size_t i = 0; i < wf_row_count(&survey->like); i++) {
    model own;
    if (rows[i].format != best->seen.format) continue;
    size_t alike = wf_likeness(rows[i].mnemonic, best->seen.mnemonic);
    likeness = alike > likeness ? alike : likeness;
    if (!strcmp(rows[i].mnemonic, best->seen.mnemonic) && read_model(survey, i, &own))
      (void)try_opcode(survey, &own, best->seen.opcode, best->seen.needs_true16, best);
  }
  best->likeness = likeness;
}

static void survey_format(wf_survey *survey, const wf_row *rows, const wf_row *first, candidate **all,
                          size_t *count) {
  model *models = NULL;
  size_t model_count = choose_models(survey, first->format, &models);
  candidate *best = wf_allocate(first->opcode_limit, sizeof *best);
  for (int true16 = 0; true16 <= (survey->in_true16 != NULL); true16++) {
    do {
      for (uint32_t opcode = 0; opcode < first->opcode_limit; opcode++) {
        if (best[opcode].seen.mnemonic && best[opcode].seen.needs_true16 != true16) continue;
        for (size_t i = 0; i < model_count; i++)
          (void)try_opcode(survey, &models[i], opcode, true16, &best[opcode]);
        if (best[opcode].seen.mnemonic) refine(survey, rows, &best[opcode]);
      }
    } while (wf_survey_flush(survey));
  }
  for (uint32_t opcode = 0; opcode < first->opcode_limit; opcode++)
    if (best[opcode].seen.mnemonic) WF_PUSH(*all, *count, best[opcode]);
  free(best);
  free(models);
}

// One mnemonic turns up in several formats. VOP3 holds the long forms of VOP1, the last opcodes of SOP2 are
// the prefixes of SOP1 and its like, and VOP3P and MFMA share their opcodes. Returns whether `a` is the row
// of both.
static bool outranks(const candidate *a, const candidate *b) {
  if (a == b || a->seen.mnemonic != b->seen.mnemonic) return false;
  if (a->is_dual || b->is_dual) return a->is_dual && !b->is_dual;
  bool is_long_form =
      b->seen.bytes.size == 8 && a->seen.bytes.size == 4 && a->top_opcode_bit != b->top_opcode_bit;
  if (is_long_form && *a->seen.mnemonic == 'v') return true;
  if (*a->seen.mnemonic == 'v' && a->seen.bytes.size == 8 && b->seen.bytes.size == 4) return false;
  if (a->top_opcode_bit != b->top_opcode_bit) return a->top_opcode_bit < b->top_opcode_bit;
  if (!a->seen.slots[0].word && a->seen.slots[1].word) return a < b; // a matrix format needs a destination
  return a->likeness != b->likeness ? a->likeness > b->likeness : a < b;
}

void wf_find_opcodes(wf_survey *survey) {
  size_t row_count = wf_row_count(&survey->like), count = 0;
  wf_row *rows = wf_allocate(row_count, sizeof *rows);
  for (size_t i = 0; i < row_count; i++) {
    wf_unit example;
    (void)wf_row_at(&survey->like, i, &rows[i], &example);
  }
  candidate *all = NULL;
  wf_names formats = {0};
  for (size_t i = 0; i < row_count; i++)
    if (wf_names_add(&formats, rows[i].format)) survey_format(survey, rows, &rows[i], &all, &count);
  for (size_t i = 0; i < count; i++) {
    size_t other = 0;
    while (other < count && !outranks(&all[other], &all[i])) other++;
    if (other == count) WF_PUSH(survey->found, survey->count, all[i].seen);
  }
  wf_names_free(&formats);
  free(all);
  free(rows);
}
