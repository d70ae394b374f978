// The text of one statement.
#include "isa/r600/statement.h"

static char *put_name(char *at, const r600_item *item, uint32_t value) {
  const r600_name *name = name_of(item, value);
  at = wf_put_text(at, name->before);
  return name->first == name->last ? at : wf_put_text(wf_put_decimal(at, value - name->first), name->after);
}

static char *put_value(char *at, const r600_item *item, uint32_t value) {
  return item->names ? put_name(at, item, value) : (item->hex ? wf_put_hex : wf_put_decimal)(at, value);
}

static char *put_register(char *at, uint32_t number, bool is_relative) {
  return is_relative ? PUT(wf_put_decimal(PUT(at, "T("), number), " + AR.x)")
                     : wf_put_decimal(PUT(at, "T"), number);
}

static char *put_channel(char *at, const char *letters, uint32_t channel, bool is_relative) {
  if (letters) at = wf_put(PUT(at, "."), &letters[channel], 1);
  return is_relative ? PUT(at, "+") : at;
}

static char *put_source(char *at, const r600_item *item, r600_bits bits) {
  uint32_t select = r600_get(item, bits), channel = r600_get(&item[PART_CHAN], bits);
  bool is_relative = r600_get(&item[PART_REL], bits),
       has_bars = item->parts >= PART_ABS && r600_get(&item[PART_ABS], bits);
  r600_kind kind = name_of(item, select)->kind;
  if (item->parts >= PART_NEG && r600_get(&item[PART_NEG], bits)) at = PUT(at, "-");
  if (has_bars) at = PUT(at, "|");
  at = kind == KIND_vgpr ? put_register(at, select, is_relative) : put_name(at, item, select);
  at = put_channel(at,
                   kind == KIND_literal             ? "xyzw"
                   : kind < KIND_literal || channel ? "XYZW"
                                                    : NULL,
                   channel, is_relative);
  return has_bars ? PUT(at, "|") : at;
}

// Mode 1 locks one line of constants, mode 2 two, and mode 3 two after the loop index.
static char *put_cache(char *at, const r600_item *item, r600_bits bits) {
  uint32_t mode = r600_get(item, bits), first = CACHE_LINE * r600_get(&item[PART_LINE], bits);
  if (!mode) return PUT(at, "]");
  at = PUT(wf_put_decimal(PUT(wf_put_decimal(PUT(at, "CB"), r600_get(&item[PART_BANK], bits)), ":"), first),
           "-");
  return wf_put_text(wf_put_decimal(at, first + CACHE_LINE * (mode == 1 ? 1U : 2U)),
                     mode == 3 ? "+AL]" : "]");
}

static char *put_item(char *at, const r600_item *item, r600_bits bits) {
  uint32_t value = r600_get(item, bits);
  if (item->role == ROLE_part || (item->optional && value == item->initial)) return at;
  at = wf_put_text(item->role == ROLE_option ? PUT(at, " ") : at, item->text);
  switch ((r600_role)item->role) {
  case ROLE_source: return put_source(at, item, bits);
  case ROLE_cache: return put_cache(at, item, bits);
  case ROLE_destination:
    return put_channel(put_register(at, value, r600_get(&item[PART_REL], bits)), "XYZW",
                       r600_get(&item[PART_CHAN], bits), r600_get(&item[PART_REL], bits));
  case ROLE_option:
    return item->width == 1 && value ? at : put_value(*item->text ? PUT(at, ":") : at, item, value);
  default: return wf_put_text(put_value(at, item, value), item->after);
  }
}

char *wf_r600_put_statement(char *at, const wf_target *target, wf_r600_mark mark, const uint8_t *bytes) {
  if (!mark) return at;
  r600_statement own = statement_at(family_of(target), mark, bytes);
  at = wf_put_text(at, own.row->mnemonic);
  if (*own.row->tag) at = wf_put_text(PUT(at, " "), own.row->tag);
  EACH_ITEM(item, own.row) if (item->role != ROLE_option) at = put_item(at, item, own.bits);
  EACH_ITEM(item, own.row) if (item->role == ROLE_option) at = put_item(at, item, own.bits);
  return at;
}

char *wf_r600_put_heading(char *at, const wf_target *target, wf_r600_mark mark, size_t slot) {
  if (!(mark & STARTS_CLAUSE)) return at;
  return wf_put_decimal(
      PUT(wf_put_text(at, row_of(family_of(target), mark)->format->class == R600_alu ? "ALU" : "Fetch"),
          " clause at "),
      slot);
}

char *wf_r600_put_fields(char *at, const wf_target *target, wf_r600_mark mark, const uint8_t *bytes) {
  if (!mark) return at;
  r600_statement own = statement_at(family_of(target), mark, bytes);
  at = wf_put_text(PUT(at, "mnemonic="), own.row->mnemonic);
  EACH_ITEM(item, own.row)
  at = wf_put_decimal(PUT(wf_put_text(PUT(at, " "), item->name), "="), r600_get(item, own.bits));
  return at;
}
