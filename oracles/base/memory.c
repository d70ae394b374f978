#include "oracles/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "isa/text/writer.h"

void wf_die(wf_exit status, const char *format, ...) {
  char message[2048];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  (void)fflush(stdout);
  char shown[4 * sizeof message] = "", *end = shown; // written at once, since several jobs may fail together
  for (const unsigned char *at = (unsigned char *)message; *at; at++)
    end += snprintf(end, sizeof "\\x00", (*at < ' ' && *at != '\n') || *at == 0x7f ? "\\x%02x" : "%c", *at);
  (void)fprintf(stderr, "wavefuzz: %s\n", shown);
  exit((int)status);
}

static void *checked(void *memory) {
  if (!memory) wf_die(WF_EXIT_CANNOT_RUN, "out of memory");
  return memory;
}

void *wf_allocate(size_t count, size_t size) { return checked(calloc(count ? count : 1, size)); }

void *wf_resize(void *memory, size_t count, size_t size) {
  return checked(reallocarray(memory, count ? count : 1, size));
}

void wf_prefer_huge_pages(const void *memory, size_t size) {
  size_t before = -(uintptr_t)memory % WF_HUGE_PAGE;
  if (size >= before + WF_HUGE_PAGE) (void)madvise((char *)memory + before, size - before, MADV_HUGEPAGE);
}

void *wf_grow(void *items, size_t count, size_t size) {
  return count & (count - 1) ? items : wf_resize(items, 2 * count, size); // the capacity is a power of two
}

char *wf_text(const char *format, ...) {
  char *text = NULL;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  return checked(length < 0 ? NULL : text);
}

wf_span wf_span_cut(wf_span *rest, char separator) {
  const char *found = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
  wf_span first = {rest->data, found ? (size_t)(found - rest->data) : rest->size};
  if (rest->size) *rest = wf_span_after(*rest, first.size + (found != NULL));
  return first;
}

static bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

wf_span wf_span_trim(wf_span span) {
  while (span.size && is_space(*span.data)) span = wf_span_after(span, 1);
  while (span.size && is_space(span.data[span.size - 1])) span.size--;
  return span;
}

wf_span wf_span_word(wf_span *rest) {
  *rest = wf_span_trim(*rest);
  wf_span word = {rest->data, 0};
  while (word.size < rest->size && !is_space(word.data[word.size])) word.size++;
  if (word.size) *rest = wf_span_trim(wf_span_after(*rest, word.size));
  return word;
}

// Most spans are a line or so, for which memmem takes longer to prepare than this takes to search.
const char *wf_span_find(wf_span span, const char *text) {
  size_t length = strlen(text);
  if (span.size < length) return NULL;
  if (!length) return span.data;
  const char *end = span.data + span.size - length + 1;
  for (const char *at = span.data; (at = memchr(at, *text, (size_t)(end - at))); at++)
    if (!memcmp(at, text, length)) return at;
  return NULL;
}

char *wf_buffer_extend(wf_buffer *buffer, size_t size) {
  if (buffer->size + size >= buffer->capacity) {
    buffer->capacity = buffer->size + size + buffer->size / 2 + 64;
    buffer->data = wf_resize(buffer->data, buffer->capacity, 1);
  }
  buffer->size += size;
  buffer->data[buffer->size] = 0;
  return buffer->data + buffer->size - size;
}

void wf_buffer_add(wf_buffer *buffer, wf_span span) {
  char *room = wf_buffer_extend(buffer, span.size);
  if (span.size) memcpy(room, span.data, span.size);
}

void wf_buffer_number(wf_buffer *buffer, uint64_t number, size_t size) {
  char *room = wf_buffer_extend(buffer, size);
  for (size_t i = 0; i < size; i++) room[i] = (char)(number >> 8 * i);
}

void wf_buffer_printf(wf_buffer *buffer, const char *format, ...) {
  for (size_t room = 128;;) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(wf_buffer_extend(buffer, room), room + 1, format, arguments);
    va_end(arguments);
    buffer->size -= room;
    (void)checked(length < 0 ? NULL : buffer);
    if ((size_t)length <= room) {
      buffer->size += (size_t)length;
      return;
    }
    room = (size_t)length;
  }
}

void wf_buffer_hex(wf_buffer *buffer, wf_span bytes) {
  char *at = wf_buffer_extend(buffer, 2 * bytes.size);
  for (size_t i = 0; i < bytes.size; i++) at = wf_put_digits(at, wf_bytes_of(bytes)[i], 2);
}

void wf_buffer_escaped(wf_buffer *buffer, wf_span text) {
  char *at = wf_buffer_extend(buffer, 4 * text.size);
  for (size_t i = 0; i < text.size; i++) {
    uint8_t c = wf_bytes_of(text)[i];
    if (c == '\t' || c == '\n' || c == '\\')
      at = wf_put(at, c == '\t' ? "\\t" : c == '\n' ? "\\n" : "\\\\", 2);
    else
      at = c < ' ' || c > '~' ? wf_put_digits(PUT(at, "\\x"), c, 2) : wf_put(at, &text.data[i], 1);
  }
  *at = 0;
  buffer->size = (size_t)(at - buffer->data);
}

// The length of the UTF-8 character that starts the text, or 0 if it is malformed or a control.
static size_t letter_size(wf_span text) {
  const uint8_t *at = wf_bytes_of(text);
  if (*at < 0x80) return *at >= ' ' && *at != 0x7f;
  size_t size = *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : 2;
  if (*at < 0xc2 || *at > 0xf4 || size > text.size) return 0;
  uint32_t code = *at & (0x7fU >> size);
  for (size_t i = 1; i < size; i++) {
    if (at[i] >> 6 != 2) return 0;
    code = code << 6 | (at[i] & 0x3fU);
  }
  uint32_t least = size == 2 ? 0xa0 : size == 3 ? 0x800 : 0x10000;
  return code < least || code > 0x10ffff || code >> 11 == 0x1b || code >> 1 == 0x7fff ? 0 : size;
}

void wf_buffer_tamed(wf_buffer *buffer, wf_span text) {
  while (text.size) {
    size_t size = letter_size(text);
    (size ? wf_buffer_add : wf_buffer_escaped)(buffer, wf_span_first(text, size + !size));
    text = wf_span_after(text, size + !size);
  }
}

void wf_buffer_quoted(wf_buffer *buffer, wf_span word) {
  static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-,./:=";
  bool plain = word.size > 0;
  for (size_t i = 0; i < word.size; i++) plain &= memchr(safe, word.data[i], sizeof safe - 1) != NULL;
  if (!plain) wf_buffer_text(buffer, "'");
  for (size_t i = 0; i < word.size; i++)
    wf_buffer_add(buffer, word.data[i] == '\'' ? wf_span_of("'\\''") : (wf_span){&word.data[i], 1});
  if (!plain) wf_buffer_text(buffer, "'");
}

void wf_buffer_free(wf_buffer *buffer) {
  free(buffer->data);
  *buffer = (wf_buffer){0};
}

struct wf_arena_block {
  struct wf_arena_block *older;
  size_t used, size;
  char bytes[];
};

char *wf_arena_take(wf_arena *arena, size_t size) {
  struct wf_arena_block *block = arena->newest;
  if (!block || size > block->size - block->used) {
    size_t room = size > 60000 ? size : 60000;
    block = wf_resize(NULL, sizeof *block + room, 1);
    *block = (struct wf_arena_block){arena->newest, 0, room};
    arena->newest = block;
  }
  block->used += size;
  return block->bytes + block->used - size;
}

void *wf_arena_aligned(wf_arena *arena, size_t size) {
  char *room = wf_arena_take(arena, size + _Alignof(max_align_t));
  return room + (0 - (uintptr_t)room) % _Alignof(max_align_t);
}

wf_span wf_arena_copy(wf_arena *arena, wf_span span) {
  char *copy = wf_arena_take(arena, span.size + 1);
  if (span.size) memcpy(copy, span.data, span.size);
  copy[span.size] = 0;
  return (wf_span){copy, span.size};
}

void wf_arena_free(wf_arena *arena) {
  while (arena->newest) {
    struct wf_arena_block *older = arena->newest->older;
    free(arena->newest);
    arena->newest = older;
  }
}
