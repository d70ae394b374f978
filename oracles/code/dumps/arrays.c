// Arrays of integers in C and C++. Nothing is computed or preprocessed, so an element that needs either is an
// error.
#include <ctype.h>
#include <stdlib.h>

#include "oracles/code/dumps/dump_builder.h"
#include "oracles/code/dumps/dumps.h"

#define MOST_NESTED_CONDITIONS 64

// The state of one #if.
typedef enum {
  TAKEN,     // this branch holds
  NOT_YET,   // neither this branch nor one before it does
  PASSED,    // an earlier branch did
  UNDECIDED, // it depends on a macro
} branch;

typedef struct {
  wf_span rest;
  size_t line;
  branch branches[MOST_NESTED_CONDITIONS];
  size_t depth;
  size_t doubtful_line; // of the last directive that may add or hide elements, or 0
} scanner;

static wf_span take(scanner *from, size_t size) {
  wf_span taken = wf_span_first(from->rest, size);
  for (size_t i = 0; i < taken.size; i++) from->line += taken.data[i] == '\n';
  from->rest = wf_span_after(from->rest, taken.size);
  return taken;
}

// The length of the text up to the first `end` after `start` that has no backslash before it.
static size_t length_until(wf_span text, size_t start, char end) {
  while (start < text.size && text.data[start] != end && text.data[start] != '\n')
    start += text.data[start] == '\\' ? 2 : 1;
  return start;
}

static branch branch_of(wf_span condition) {
  wf_span value = wf_span_trim(wf_span_cut(&condition, '/'));
  return wf_span_is(value, "0") || wf_span_is(value, "false")  ? NOT_YET
         : wf_span_is(value, "1") || wf_span_is(value, "true") ? TAKEN
                                                               : UNDECIDED;
}

static bool is_hidden(const scanner *from) {
  for (size_t i = 0; i < from->depth && i < MOST_NESTED_CONDITIONS; i++)
    if (from->branches[i] == NOT_YET || from->branches[i] == PASSED) return true;
  return false;
}

static void follow_directive(scanner *from, wf_span line) {
  wf_span name = wf_span_first(line = wf_span_trim(wf_span_after(line, 1)), 0);
  while (name.size < line.size && wf_is_in_word(line.data[name.size])) name.size++;
  line = wf_span_after(line, name.size);
  bool opens = wf_span_starts(name, "if"), alternates = wf_span_starts(name, "el");
  from->depth += opens;
  branch beyond_limit = UNDECIDED, *state = from->depth && from->depth <= MOST_NESTED_CONDITIONS
                                                ? &from->branches[from->depth - 1]
                                                : &beyond_limit;
  if (opens || (alternates && *state == NOT_YET))
    *state = wf_span_is(name, "else") ? TAKEN : wf_span_find(name, "def") ? UNDECIDED : branch_of(line);
  else if (alternates && *state == TAKEN)
    *state = PASSED;
  bool is_doubtful =
      opens || alternates ? *state == UNDECIDED : wf_span_is(name, "include") || wf_span_is(name, "embed");
  if (is_doubtful && !is_hidden(from)) from->doubtful_line = from->line;
  from->depth -= wf_span_is(name, "endif") && from->depth;
}

// A word, a number, a string or one other character; or an empty span at the end.
static wf_span next_token(scanner *from) {
  while (from->rest.size) {
    wf_span text = from->rest;
    size_t length = 1;
    if (wf_span_starts(text, "/*")) {
      const char *end = wf_span_find(wf_span_after(text, 2), "*/");
      (void)take(from, end ? (size_t)(end - text.data) + 2 : text.size);
    } else if (wf_span_starts(text, "//") || *text.data == '#') {
      wf_span line = take(from, length_until(text, 1, '\n'));
      if (*text.data == '#') follow_directive(from, line);
    } else if (isspace(*wf_bytes_of(text)) || is_hidden(from)) {
      (void)take(from, 1);
    } else if (*text.data == '"' || *text.data == '\'') {
      return take(from, length_until(text, 1, *text.data) + 1);
    } else {
      bool is_number = isdigit(*wf_bytes_of(text));
      while (wf_is_in_word(*text.data) && length < text.size &&
             (wf_is_in_word(text.data[length]) ||
              (is_number && (text.data[length] == '\'' || text.data[length] == '.'))))
        length++;
      return take(from, length);
    }
  }
  return from->rest;
}

// What the tokens since the last `;` or brace say.
typedef struct {
  wf_span name;
  size_t element_size; // 0 if the type is not one of the usual integers
  size_t nesting;      // in brackets of any kind
  bool is_array, is_of_other_type;
  wf_span last;
} declaration;

static size_t size_of_type(wf_span word) {
  static const char *const types[][6] = {{"char", "uint8_t", "int8_t", "u8", "byte", "BYTE"},
                                         {"short", "uint16_t", "int16_t", "u16", "ushort", "WORD"},
                                         {"int", "uint32_t", "int32_t", "u32", "uint", "DWORD"},
                                         {"uint64_t", "int64_t", "u64", "ulong", "QWORD", "UINT64"}};
  for (size_t i = 0; i < WF_COUNT(types); i++)
    for (size_t k = 0; k < WF_COUNT(*types); k++)
      if (wf_span_is(word, types[i][k])) return (size_t)1 << i;
  return 0;
}

static void add_to_declaration(declaration *to, wf_span token) {
  bool is_word = wf_is_in_word(*token.data),
       is_attribute = wf_span_starts(token, "__attribute") || wf_span_is(token, "alignas");
  if (is_word && !to->nesting && !is_attribute && !wf_span_is(to->last, "=")) to->name = token;
  if (!to->element_size && !wf_span_is(to->last, "long")) to->element_size = size_of_type(token);
  to->is_array |=
      (*token.data == '[' && !to->nesting) || wf_span_is(token, "array") || wf_span_is(token, "vector");
  to->is_of_other_type |= (*token.data == '*' && !to->nesting) || wf_span_is(token, "struct") ||
                          wf_span_is(token, "float") || wf_span_is(token, "double") ||
                          wf_span_is(token, "string");
  to->nesting += !is_word && strchr("([<", *token.data);
  to->nesting -= !is_word && to->nesting && strchr(")]>", *token.data);
  to->last = token;
}

static const char *fault_at(size_t line, const char *what, wf_span name) {
  char *text = wf_text("line %zu: %s %.*s", line, what, WF_SPAN_ARGS(wf_span_first(name, 100)));
  const char *kept = wf_intern(wf_span_of(text));
  free(text);
  return kept;
}

typedef struct {
  uint64_t *numbers, all_bits;
  size_t count;
  size_t size;     // that the widest of them needs, or is written with
  size_t odd_line; // of the first token that is no number, or 0
  bool has_decimal, has_string, is_closed;
} elements;

// Reads up to the brace that closes the list, or to the end. Lists within it are joined.
static elements read_elements(scanner *from) {
  elements list = {.size = 1};
  from->doubtful_line = 0;
  size_t depth = 1;
  for (wf_span token; depth && (token = next_token(from)).size;) {
    uint64_t number = 0;
    depth += *token.data == '{', depth -= *token.data == '}';
    list.has_string |= *token.data == '"';
    if (wf_dump_read_number(token, 0, &number)) {
      WF_PUSH(list.numbers, list.count, number);
      list.all_bits |= number;
      size_t digits = 0;
      bool is_hexadecimal = token.size > 2 && tolower(token.data[1]) == 'x';
      for (size_t i = 2; is_hexadecimal && i < token.size; i++)
        digits += isxdigit(wf_bytes_of(token)[i]) != 0;
      while (list.size < sizeof number && (number >> 8 * list.size || digits >= 4 * list.size))
        list.size *= 2;
      list.has_decimal |= !is_hexadecimal;
    } else if (!list.odd_line && !strchr("{},", *token.data)) {
      list.odd_line = from->line;
    }
  }
  list.is_closed = !depth;
  return list;
}

static void add_section(wf_dump *dump, const elements *list, size_t size) {
  for (size_t i = 0; i < list->count; i++) wf_dump_add_number(dump, list->numbers[i], size);
  wf_dump_end_section(dump);
}

// An array that plainly holds something other than code is named and left out.
static const char *read_array(scanner *from, const declaration *array, wf_dump *dump,
                              wf_object_visitor visitor) {
  size_t first_line = from->line;
  elements list = read_elements(from);
  size_t size = array->element_size ? array->element_size : list.size;
  const char *why = NULL;
  if (array->is_of_other_type || list.has_string)
    wf_leave_out(visitor, "the array %.*s in line %zu, which is not of integers", WF_SPAN_ARGS(array->name),
                 first_line);
  else if (!list.is_closed)
    why = fault_at(first_line, "there is no end to the array", array->name);
  else if (list.odd_line)
    why = fault_at(list.odd_line, "only plain numbers can be read, and there is something else in the array",
                   array->name);
  else if (from->doubtful_line)
    why = fault_at(from->doubtful_line, "run the preprocessor first, since it decides the elements of",
                   array->name);
  else if (size < sizeof list.all_bits && list.all_bits >> 8 * size)
    why = fault_at(first_line, "a number is too large for the type of the array", array->name);
  else
    wf_dump_add_symbol(dump, array->name), add_section(dump, &list, size);
  free(list.numbers);
  return why;
}

static const char *read_declarations(scanner from, wf_dump *dump, wf_object_visitor visitor) {
  declaration current = {0};
  const char *why = NULL;
  for (wf_span token, previous = {0}; !why && (token = next_token(&from)).size; previous = token) {
    if (wf_span_is(previous, "{") && wf_span_starts(token, "0x"))
      wf_leave_out(visitor, "the numbers in line %zu, which are not those of a named array", from.line);
    bool is_initializer = current.is_array && !current.nesting && current.name.size &&
                          (wf_span_is(current.last, "=") || wf_span_is(current.last, "]") ||
                           current.last.data == current.name.data);
    if (is_initializer && *token.data == '{') why = read_array(&from, &current, dump, visitor);
    if (is_initializer && *token.data == '"' && wf_span_find(token, "\\x"))
      wf_leave_out(visitor, "the array %.*s in line %zu, which is a string", WF_SPAN_ARGS(current.name),
                   from.line);
    add_to_declaration(&current, token);
    // After a comma, another array of the same type may follow.
    if (*token.data == '{' && is_initializer)
      current = (declaration){.element_size = current.element_size};
    else if (strchr(";{}", *token.data))
      current = (declaration){0};
  }
  return why;
}

const char *wf_read_arrays(wf_span text, wf_object_visitor visitor) {
  wf_dump dump = {0};
  scanner start = {text, .line = 1}, whole = start;
  elements bare = read_elements(&whole);
  const char *why = NULL;
  if (bare.odd_line || bare.has_decimal || bare.is_closed)
    why = read_declarations(start, &dump, visitor);
  else if (whole.doubtful_line && bare.count)
    why = fault_at(whole.doubtful_line, "run the preprocessor first, since it decides the elements of",
                   wf_span_of("the list"));
  else
    add_section(&dump, &bare, bare.size);
  free(bare.numbers);
  bool has_code = wf_dump_finish(&dump, why ? NULL : &visitor);
  return why || has_code ? why : wf_no_dump;
}
