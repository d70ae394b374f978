#include "isa/gen/reader.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void fail(const line *at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (at) (void)fprintf(stderr, "%s:%d: ", at->file, at->number);
  (void)fputs("error: ", stderr);
  (void)vfprintf(stderr, format, arguments);
  (void)fputc('\n', stderr);
  va_end(arguments);
  exit(1);
}

void *allocate(size_t count, size_t size) {
  void *memory = calloc(count ? count : 1, size);
  if (!memory) fail(NULL, "out of memory");
  return memory;
}

void *grow(void *items, size_t count, size_t size) {
  if (count & (count - 1)) return items; // the capacity is the next power of two
  items = realloc(items, (count ? 2 * count : 1) * size);
  if (!items) fail(NULL, "out of memory");
  return items;
}

char *copy_text(const char *text, size_t length) { return memcpy(allocate(length + 1, 1), text, length); }

bool equal(const char *a, const char *b) { return *a == *b && strcmp(a, b) == 0; }

size_t split(const char *text, char separator, char ***parts) {
  size_t count = 0;
  *parts = NULL;
  while (*text) {
    const char *end = strchr(text, separator);
    size_t length = end ? (size_t)(end - text) : strlen(text);
    if (length) {
      *parts = grow(*parts, count, sizeof **parts);
      (*parts)[count++] = copy_text(text, length);
    }
    text += length + (end != NULL);
  }
  return count;
}

table read_table(const char *folder, const char *name) {
  char text[4096];
  if (snprintf(text, sizeof text, "%s/%s", folder, name) >= (int)sizeof text) fail(NULL, "path too long");
  table result = {.file = copy_text(text, strlen(text))};
  line next = {.file = result.file};
  FILE *file = fopen(next.file, "r");
  if (!file) fail(NULL, "%s: %s", next.file, strerror(errno));

  while (fgets(text, sizeof text, file)) {
    next.number++;
    if (strlen(text) == sizeof text - 1) fail(&next, "the line is too long");
    text[strcspn(text, "#\r\n")] = 0;
    for (char *tab = strchr(text, '\t'); tab; tab = strchr(tab, '\t')) *tab = ' ';
    size_t count = split(text, ' ', &next.words);
    if (!count) continue;
    next.indented = text[0] == ' ';
    for (next.count = 0; next.count < count && !equal(next.words[next.count], "if");) next.count++;
    next.tail_count = next.count < count ? count - next.count - 1 : 0;
    next.tail = next.words + count - next.tail_count;
    need_words(&next, 1);
    result.lines = grow(result.lines, result.count, sizeof next);
    result.lines[result.count++] = next;
  }
  if (ferror(file) || fclose(file)) fail(NULL, "%s: %s", next.file, strerror(errno));
  return result;
}

void need_words(const line *at, size_t least) {
  if (at->count < least) fail(at, "the line needs at least %zu words", least);
}

block find_block(const table *in, const char *keyword, const char *name, const line *user) {
  const line *end = in->lines + in->count;
  for (const line *at = in->lines; at < end; at++) {
    if (at->indented || at->count < 2 || !equal(at->words[1], name)) continue;
    if (keyword && !equal(at->words[0], keyword)) continue;
    block found = {at, at + 1, at + 1};
    while (found.end < end && found.end->indented) found.end++;
    return found;
  }
  fail(user, "there is no %s '%s'", keyword ? keyword : "layout", name);
}

uint32_t to_number(const line *at, const char *word) {
  bool binary = strncmp(word, "0b", 2) == 0;
  char *end = NULL;
  unsigned long long value = strtoull(binary ? word + 2 : word, &end, binary ? 2 : 0);
  if (!*word || *end || value > UINT32_MAX) fail(at, "'%s' is not a number", word);
  return (uint32_t)value;
}

int find_word(const char *const *words, size_t count, const char *word) {
  for (size_t i = 0; i < count; i++)
    if (equal(words[i], word)) return (int)i;
  return -1;
}

uint8_t need_word(const line *at, const char *const *words, size_t count, const char *word,
                  const char *what) {
  int index = find_word(words, count, word);
  if (index < 0) fail(at, "there is no %s '%s'", what, word);
  return (uint8_t)index;
}
