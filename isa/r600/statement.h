// What the parts of the R600 core share.
#ifndef WF_R600_STATEMENT_H
#define WF_R600_STATEMENT_H

#include "isa/r600/model.h"
#include "isa/r600/program.h"
#include "isa/text/writer.h"

#define STARTS_CLAUSE 0x8000U // in a mark, whose other bits are the number of its row, from 1
#define SOURCE_LITERAL 253
#define CACHE_LINE 16 // constants

enum { PART_REL = 1, PART_CHAN, PART_NEG, PART_ABS, PART_BANK = 1, PART_LINE };

#define EACH_ITEM(each, row)                                            \
  for (const r600_item *each = (row)->format->items;                    \
       each < (row)->format->items + (row)->format->item_count; each++) \
    if (r600_meet(each->bits, (row)->fields))

typedef struct {
  const r600_row *row;
  r600_bits bits;
} r600_statement;

static inline const r600_family *family_of(const wf_target *target) { return target->tables; }

static inline const r600_row *row_of(const r600_family *family, wf_r600_mark mark) {
  return &family->rows[(mark & ~STARTS_CLAUSE) - 1];
}

static inline wf_r600_mark mark_of(const r600_family *family, const r600_row *row) {
  return (wf_r600_mark)(row - family->rows + 1);
}

static inline r600_bits r600_load(const uint8_t *bytes, size_t slots) {
  r600_bits bits = {{0}};
  for (size_t i = 0; i < slots; i++) {
    memcpy(&bits.half[i], bytes + WF_R600_SLOT * i, WF_R600_SLOT);
    bits.half[i] = wf_little_endian(bits.half[i]);
  }
  return bits;
}

static inline void r600_store(r600_bits bits, size_t slots, uint8_t *bytes) {
  for (size_t i = 0; i < slots; i++)
    memcpy(bytes + WF_R600_SLOT * i, &(uint64_t){wf_little_endian(bits.half[i])}, WF_R600_SLOT);
}

static inline r600_statement statement_at(const r600_family *family, wf_r600_mark mark,
                                          const uint8_t *bytes) {
  const r600_row *row = row_of(family, mark);
  return (r600_statement){row, r600_load(bytes, row->format->slots)};
}

static inline const r600_item *key_item(const r600_row *row, r600_key key) {
  return row->format->keys[key] ? &row->format->items[row->format->keys[key] - 1] : NULL;
}

// 0 where the format has no such field.
static inline uint32_t key_of(r600_statement statement, r600_key key) {
  return key_item(statement.row, key) ? r600_get(key_item(statement.row, key), statement.bits) : 0;
}

static inline void set_key(r600_statement *statement, r600_key key, uint64_t value) {
  if (key_item(statement->row, key)) r600_set(key_item(statement->row, key), &statement->bits, value);
}

static inline const r600_name *name_of(const r600_item *item, uint32_t value) {
  for (const r600_name *each = item->names; each < item->names + item->name_count; each++)
    if (value >= each->first && value <= each->last) return each;
  return NULL;
}

// ---- survey.c ----

// The row that the bits are of, or NULL.
const r600_row *wf_r600_find_row(const r600_family *family, r600_class class, r600_bits bits);

// The bits of a statement that mean nothing, whatever their values.
r600_bits wf_r600_idle_bits(r600_statement statement);

// How many literal slots a statement needs after its group.
size_t wf_r600_literals_of(r600_statement statement);

// ---- parse.c ----

// Reads text that may leave fields out, as llc's does, over a statement. Returns false if it cannot.
bool wf_r600_amend_statement(const r600_family *family, wf_lexer *lexer, r600_statement *statement);

// Moves past a heading, and gives its address; or returns false.
bool wf_r600_read_heading(wf_lexer *lexer, size_t *address);

// ---- unit.c ----

r600_statement wf_r600_statement_of(const wf_unit *unit, size_t slot);

// The slot of the statement that a program is named after: the first that is not mere control flow around an
// example.
size_t wf_r600_principal(const wf_unit *unit);

// ---- layout.c ----

// Gives a valid program the literal slots that it needs once this statement is put in its slot.
wf_outcome wf_r600_replace(wf_unit *unit, size_t slot, r600_statement with);

#endif
