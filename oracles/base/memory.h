// Memory and text for the layers above the core. Running out of memory ends the program.
#ifndef WF_MEMORY_H
#define WF_MEMORY_H

#include <ctype.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define WF_COUNT(array) (sizeof(array) / sizeof(__typeof__(*(array))))
#define WF_PRINTF(format_at, first) __attribute__((format(printf, format_at, first)))

typedef enum { WF_EXIT_CLEAN, WF_EXIT_FINDINGS, WF_EXIT_BAD_INPUT, WF_EXIT_CANNOT_RUN } wf_exit;

// Prints the message, with any control character in it escaped, and exits.
_Noreturn void wf_die(wf_exit status, const char *format, ...) WF_PRINTF(2, 3);

void *wf_allocate(size_t count, size_t size); // zeroed
void *wf_resize(void *memory, size_t count, size_t size);
char *wf_text(const char *format, ...) WF_PRINTF(1, 2); // the caller frees it

// Advice for memory that is about to be filled: one fault for each small page takes longer than the filling.
#define WF_HUGE_PAGE ((size_t)1 << 21)
void wf_prefer_huge_pages(const void *memory, size_t size);

// Makes room for item number `count` of an array that has only ever grown this way.
void *wf_grow(void *items, size_t count, size_t size);

#define WF_PUSH(array, count, item) \
  ((array) = wf_grow(array, count, sizeof(item)), (array)[(count)++] = (item))

// Bytes that belong to someone else.
typedef struct {
  const char *data;
  size_t size;
} wf_span;

#define WF_SPAN_ARGS(span) (int)(span).size, (span).data ? (span).data : "" // for "%.*s"

static inline wf_span wf_span_of(const char *text) { return (wf_span){text, strlen(text)}; }
static inline const uint8_t *wf_bytes_of(wf_span span) { return (const uint8_t *)span.data; }
static inline wf_span wf_span_after(wf_span span, size_t count) {
  return count ? (wf_span){span.data + count, span.size - count} : span; // an empty span may have no data
}
static inline wf_span wf_span_first(wf_span span, size_t most) {
  return (wf_span){span.data, span.size < most ? span.size : most};
}

static inline bool wf_span_equal(wf_span a, wf_span b) {
  return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool wf_span_is(wf_span span, const char *text) {
  return wf_span_equal(span, wf_span_of(text));
}

static inline bool wf_span_starts(wf_span span, const char *text) {
  return wf_span_is(wf_span_first(span, strlen(text)), text);
}

// Returns what comes before the first `separator`, or everything, and leaves what comes after it in `rest`.
wf_span wf_span_cut(wf_span *rest, char separator);
wf_span wf_span_trim(wf_span span);

// Takes the first word off, with the white space on both sides of it. Tools put a tab or a blank after a
// mnemonic.
wf_span wf_span_word(wf_span *rest);
static inline wf_span wf_first_word(wf_span text) { return wf_span_word(&text); }

static inline bool wf_is_in_word(char c) { return isalnum((unsigned char)c) || c == '_'; }

// Takes a little-endian number off the span. Returns false if that is too short.
static inline bool wf_take_number(wf_span *rest, size_t size, uint64_t *out) {
  *out = 0;
  if (rest->size < size) return false;
  for (size_t i = 0; i < size; i++) *out |= (uint64_t)wf_bytes_of(*rest)[i] << 8 * i;
  *rest = wf_span_after(*rest, size);
  return true;
}

// Where `text` first is in the span, or NULL.
const char *wf_span_find(wf_span span, const char *text);

// Growing bytes, with a terminator after them once anything has been added.
typedef struct {
  char *data;
  size_t size, capacity;
} wf_buffer;

char *wf_buffer_extend(wf_buffer *buffer, size_t size); // returns the new bytes, for the caller to fill
void wf_buffer_add(wf_buffer *buffer, wf_span span);
void wf_buffer_printf(wf_buffer *buffer, const char *format, ...) WF_PRINTF(2, 3);
void wf_buffer_number(wf_buffer *buffer, uint64_t number, size_t size); // little-endian
void wf_buffer_hex(wf_buffer *buffer, wf_span bytes);
void wf_buffer_escaped(wf_buffer *buffer, wf_span text); // as the pipe protocol does: plain ASCII on one line
void wf_buffer_tamed(wf_buffer *buffer, wf_span text);   // the same, but backslashes and UTF-8 letters stay
void wf_buffer_quoted(wf_buffer *buffer, wf_span word);  // as one word for a POSIX shell
void wf_buffer_free(wf_buffer *buffer);

static inline void wf_buffer_text(wf_buffer *buffer, const char *text) {
  wf_buffer_add(buffer, wf_span_of(text));
}
static inline wf_span wf_buffer_span(const wf_buffer *buffer) {
  return (wf_span){buffer->data ? buffer->data : "", buffer->size};
}

// Many small allocations that are freed together.
typedef struct {
  struct wf_arena_block *newest;
} wf_arena;

char *wf_arena_take(wf_arena *arena, size_t size);
void *wf_arena_aligned(wf_arena *arena, size_t size); // for any type
wf_span wf_arena_copy(wf_arena *arena, wf_span span); // with a terminator after it
void wf_arena_free(wf_arena *arena);

#endif
