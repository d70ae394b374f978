// Lines, words and numbers of the tables, for the programs that compile them. A fault ends the program.
#ifndef WF_READER_H
#define WF_READER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct term term; // of the GCN tables' conditions

typedef struct {
  const char *file;
  int number;
  bool indented;
  char **words; // up to `if`
  size_t count;
  char **tail; // after `if`
  size_t tail_count;
  const term *condition; // the tail, once compile_conditions has run
} line;

typedef struct {
  const char *file;
  line *lines;
  size_t count;
} table;

// The lines of `table` that are indented below one heading.
typedef struct {
  const line *heading, *first, *end;
} block;

_Noreturn void fail(const line *at, const char *format, ...) __attribute__((format(printf, 2, 3)));
void *allocate(size_t count, size_t size);
void *grow(void *items, size_t count, size_t size); // makes room for item number `count`
char *copy_text(const char *text, size_t length);
size_t split(const char *text, char separator, char ***parts);
bool equal(const char *a, const char *b);
table read_table(const char *folder, const char *name);
void need_words(const line *at, size_t least);
block find_block(const table *in, const char *keyword, const char *name, const line *user);
uint32_t to_number(const line *at, const char *word);
int find_word(const char *const *words, size_t count, const char *word); // -1 if it is not there
uint8_t need_word(const line *at, const char *const *words, size_t count, const char *word, const char *what);

#endif
