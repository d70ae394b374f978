// Mutations of a statement: its operands and modifiers, their order, and the ways to write them.
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/mutate/mutate.h"

typedef struct {
  wf_random *random;
  const wf_target *target;
  char *text; // with a terminator
  size_t length;
} statement;

typedef struct {
  size_t start, end;
} range;

static void replace(statement *statement, range old, const char *with) {
  size_t size = strlen(with), length = statement->length - (old.end - old.start) + size;
  if (length >= WF_MAX_TEXT) return;
  memmove(statement->text + old.start + size, statement->text + old.end, statement->length - old.end + 1);
  memcpy(statement->text + old.start, with,
         size); // NOLINT(bugprone-not-null-terminated-result): it goes in the middle
  statement->length = length;
}

// An operand or a modifier without its comma; an empty range at the end if there is none.
static range pick_piece(const statement *statement) {
  range chosen = {statement->length, statement->length};
  for (size_t at = strcspn(statement->text, " "), seen = 0; at < statement->length;) {
    size_t start = at + 1;
    at = start + strcspn(statement->text + start, " ");
    if (at > start && wf_one_in(statement->random, ++seen))
      chosen = (range){start, at - (statement->text[at - 1] == ',')};
  }
  return chosen;
}

static void copy_piece(const statement *statement, range piece, const char *format, char out[WF_PIECE_ROOM]) {
  char inner[WF_PIECE_ROOM / 2];
  (void)snprintf(inner, sizeof inner, "%.*s", (int)(piece.end - piece.start), statement->text + piece.start);
  const char *slot = strchr(format, '@');
  (void)snprintf(out, WF_PIECE_ROOM, "%.*s%s%s", (int)(slot - format), format, inner, slot + 1);
}

// A number that is not part of a name, or else the number of a register.
static range pick_number(const statement *statement) {
  range chosen = {0, 0};
  for (size_t at = strcspn(statement->text, " "), seen = 0; at < statement->length; at++) {
    if (!isdigit((unsigned char)statement->text[at])) continue;
    size_t start = at;
    while (isalnum((unsigned char)statement->text[at]) ||
           (statement->text[at] == '.' && isdigit((unsigned char)statement->text[at + 1])))
      at++;
    if (isalpha((unsigned char)statement->text[start - 1]) ? !seen : wf_one_in(statement->random, ++seen))
      chosen = (range){start, at};
  }
  return chosen;
}

static void spell(wf_random *random, uint64_t value, char out[WF_PIECE_ROOM]) {
  uint64_t part = wf_below(random, 9) + 1;
  size_t length = 0;
  switch (wf_below(random, 12)) {
  case 0: (void)snprintf(out, WF_PIECE_ROOM, "0%" PRIo64, value); break;
  case 1: (void)snprintf(out, WF_PIECE_ROOM, "0X%" PRIX64, value); break;
  case 2: (void)snprintf(out, WF_PIECE_ROOM, "%" PRId64 ".0", (int64_t)value); break;
  case 3: (void)snprintf(out, WF_PIECE_ROOM, "%" PRId64 "+%" PRIu64, (int64_t)(value - part), part); break;
  case 4: (void)snprintf(out, WF_PIECE_ROOM, "(%" PRIu64 "<<1|%" PRIu64 ")", value >> 1, value & 1); break;
  case 5: (void)snprintf(out, WF_PIECE_ROOM, "~%#" PRIx64, ~value); break;
  case 6:
    length = (size_t)snprintf(out, WF_PIECE_ROOM, "0b");
    for (int bit = 64 - __builtin_clzll(value | 1); bit--;) out[length++] = (char)('0' + (value >> bit & 1));
    out[length] = 0;
    break;
  case 7:
  case 8: (void)snprintf(out, WF_PIECE_ROOM, "%#" PRIx64, value); break;
  default: (void)snprintf(out, WF_PIECE_ROOM, "%" PRId64, (int64_t)value); break;
  }
}

// The same number in another spelling, a neighbour, or the edge of a signed or unsigned range.
static void vary_number(statement *statement) {
  static const uint8_t widths[] = {1, 2, 3, 4, 5, 6, 7, 8, 11, 12, 13, 15, 16, 20, 21, 23, 24, 31, 32, 63};
  range number = pick_number(statement);
  if (!number.end) return;
  uint64_t value = strtoull(statement->text + number.start, NULL, 0),
           edge = (UINT64_C(1) << WF_PICK(statement->random, widths)) - wf_below(statement->random, 2);
  size_t choice = wf_below(statement->random, 6);
  value = choice < 2    ? value
          : choice == 2 ? value + wf_below(statement->random, 3) - 1
          : choice == 3 ? -edge - wf_below(statement->random, 2)
                        : edge;
  uint64_t compared = 0;
  if (wf_compared_number(statement->random, strtoull(statement->text + number.start, NULL, 0), &compared) &&
      wf_one_in(statement->random, 3))
    value = compared;
  char spelled[WF_PIECE_ROOM];
  if (isalpha((unsigned char)statement->text[number.start - 1]))
    (void)snprintf(spelled, sizeof spelled, choice < 2 ? "[%" PRIu64 "]" : "%" PRIu64, value % 300);
  else
    spell(statement->random, value, spelled);
  replace(statement, number, spelled);
}

static void vary_operand(statement *statement) {
  static const char *const operands[] = {"v1",
                                         "v255",
                                         "v1.h",
                                         "v1.l",
                                         "v[2:3]",
                                         "v[3:4]",
                                         "v[4:6]",
                                         "v[4:7]",
                                         "[v2,v3]",
                                         "a1",
                                         "a[2:3]",
                                         "s1",
                                         "s[2:3]",
                                         "s[3:4]",
                                         "[s2,s3]",
                                         "s[4:7]",
                                         "ttmp3",
                                         "ttmp[4:5]",
                                         "vcc",
                                         "vcc_lo",
                                         "exec",
                                         "exec_hi",
                                         "m0",
                                         "null",
                                         "off",
                                         "src_scc",
                                         "src_shared_base",
                                         "flat_scratch",
                                         "xnack_mask_lo",
                                         "lds_direct",
                                         "0",
                                         "64",
                                         "65",
                                         "-16",
                                         "-17",
                                         "0.5",
                                         "-4.0",
                                         "0.15915494",
                                         "1.5",
                                         "1e40",
                                         "65520.0",
                                         "1e-9",
                                         "0x3c00",
                                         "0xffff",
                                         "0x3f800000",
                                         "0xffffffff",
                                         "0x100000000"};
  static const char *const wrappers[] = {"-@",     "|@|",      "-|@|", "neg(@)", "abs(@)", "sext(@)",
                                         "lit(@)", "lit64(@)", "(@)",  "@.h",    "[@]"};
  range piece = pick_piece(statement);
  char with[WF_PIECE_ROOM];
  if (wf_one_in(statement->random, 3))
    copy_piece(statement, piece, WF_PICK(statement->random, wrappers), with);
  else if (wf_one_in(statement->random, 4))
    copy_piece(statement, pick_piece(statement), "@", with);
  else if (wf_one_in(statement->random, 4))
    wf_write_operand(statement->random, statement->target, with);
  else
    (void)snprintf(with, sizeof with, "%s", WF_PICK(statement->random, operands));
  replace(statement, piece, with);
}

static void add_modifier(statement *statement) {
  static const char *const values[] = {"", "", "", ":0", ":1", ":2", ":[1,0]", ":[0,1,1]"};
  const wf_catalogue *list = wf_catalogue_of(statement->target);
  char room[WF_MAX_TEXT], with[WF_PIECE_ROOM];
  if (wf_one_in(statement->random, 4)) {
    (void)snprintf(with, sizeof with, " %s%s", list->words[wf_below(statement->random, list->word_count)],
                   WF_PICK(statement->random, values));
  } else if (wf_one_in(statement->random, 3)) {
    wf_write_modifier(statement->random, statement->target, room);
    (void)snprintf(with, sizeof with, " %.100s", room);
  } else { // the last piece of another instruction is nearly always a well-formed modifier
    wf_unit other;
    wf_pick_example(statement->random, statement->target, NULL, NULL, &other);
    wf_scramble_unit(statement->random, &other, false);
    (void)wf_print(&other, room);
    (void)snprintf(with, sizeof with, "%.100s", strrchr(room, ' ') ? strrchr(room, ' ') : "");
  }
  size_t at = wf_one_in(statement->random, 3) ? pick_piece(statement).end : statement->length;
  replace(statement, (range){at, at}, with);
}

// Drops a piece, moves it to the end, or repeats it there.
static void move_piece(statement *statement) {
  range piece = pick_piece(statement);
  char moved[WF_PIECE_ROOM];
  size_t choice = wf_below(statement->random, 3);
  copy_piece(statement, piece, " @", moved);
  if (choice) replace(statement, (range){statement->length, statement->length}, moved);
  if (choice < 2 && piece.end > piece.start)
    replace(
        statement,
        (range){piece.start - 1 - (piece.start > 1 && statement->text[piece.start - 2] == ','), piece.end},
        "");
}

static void vary_mnemonic(statement *statement) {
  const wf_catalogue *list = wf_catalogue_of(statement->target);
  range word = {0, strcspn(statement->text, " ")};
  const char *meaning = wf_meaning(statement->target, statement->text, word.end), *name = meaning;
  for (size_t i = 0, seen = 0; i < list->alias_count; i++)
    if (list->aliases[i].meaning == meaning && wf_one_in(statement->random, ++seen))
      name = list->aliases[i].word;
  if (!name || wf_one_in(statement->random, 4))
    name = list->by_mnemonic[wf_below(statement->random, list->pair_count)].name;
  char with[WF_PIECE_ROOM];
  (void)snprintf(with, sizeof with, "%s%s", name ? name : "",
                 wf_one_in(statement->random, 4) ? "" : WF_PICK(statement->random, wf_form_suffixes));
  for (char *at = wf_one_in(statement->random, 4) ? with : NULL; at && *at; at++)
    *at = (char)toupper((unsigned char)*at);
  replace(statement, word, with);
}

static bool is_in_word(char c) { return isalnum((unsigned char)c) || c == '_'; }

// A word, a number or a sign after the mnemonic; an empty range at the end if there is none.
static range pick_token(const statement *statement, bool only_words) {
  range chosen = {statement->length, statement->length};
  for (size_t at = strcspn(statement->text, " "), seen = 0; at < statement->length;) {
    size_t start = at++;
    while (is_in_word(statement->text[start]) && is_in_word(statement->text[at])) at++;
    bool is_wanted =
        only_words ? isalpha((unsigned char)statement->text[start]) : statement->text[start] != ' ';
    if (is_wanted && wf_one_in(statement->random, ++seen)) chosen = (range){start, at};
  }
  return chosen;
}

// Another name of the same kind, as HW_REG_STATUS is for HW_REG_MODE, or one that the subject has looked for.
static void vary_word(statement *statement) {
  range word = pick_token(statement, true);
  const char *start = statement->text + word.start, *joint = memchr(start, '_', word.end - word.start),
             *other = wf_one_in(statement->random, 4)
                          ? NULL
                          : wf_compared_word(statement->random, start, word.end - word.start);
  if (!other)
    other = wf_pick_word(statement->random, statement->target, start, joint ? (size_t)(joint - start) : 0);
  if (other) replace(statement, word, other);
}

// Drops a token, cuts the statement off, or puts a stray sign beside a token or in its place.
static void damage(statement *statement) {
  static const char *const signs[] = {",", ":", "[", "]", "(",  ")", "|",    "-",   "{",
                                      "}", "&", ".", "@", "::", " ", "\"\"", "\x8a"};
  range token = pick_token(statement, false);
  switch (wf_below(statement->random, 5)) {
  case 0: replace(statement, token, ""); break;
  case 1: replace(statement, (range){token.end, statement->length}, ""); break;
  case 2: replace(statement, token, WF_PICK(statement->random, signs)); break;
  case 3: replace(statement, (range){token.end, token.end}, WF_PICK(statement->random, signs)); break;
  default: replace(statement, (range){token.start, token.start}, WF_PICK(statement->random, signs)); break;
  }
}

size_t wf_vary_text(wf_random *random, const wf_target *target, char text[WF_MAX_TEXT], size_t length) {
  static void (*const changes[])(statement *) = {vary_number,  vary_number,   vary_number,  vary_operand,
                                                 vary_operand, vary_operand,  add_modifier, add_modifier,
                                                 move_piece,   vary_mnemonic, vary_word,    damage};
  text[length] = 0;
  statement own = {random, target, text, strlen(text)};
  do WF_PICK(random, changes)(&own);
  while (wf_one_in(random, 5));
  return own.length;
}
