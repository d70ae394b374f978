#include "oracles/base/message_pack.h"

#include "oracles/base/map.h"

enum { FIXMAP = 0x80, FIXARRAY = 0x90, FIXSTR = 0xa0, NIL = 0xc0, BOOL_FALSE = 0xc2, BIN8 = 0xc4 };
enum { EXT8 = 0xc7, FLOAT32 = 0xca, UINT8 = 0xcc, UINT64 = 0xcf, INT8 = 0xd0, INT64 = 0xd3, FIXEXT1 = 0xd4 };
enum { STR8 = 0xd9, STR32 = 0xdb, ARRAY16 = 0xdc, ARRAY32, MAP16, MAP32, NEGATIVE_FIXINT };

// ---- Reading ----

typedef struct {
  wf_span rest;
  bool is_cut;
} reader;

static wf_span take_bytes(reader *from, uint64_t size) {
  wf_span bytes = wf_span_first(from->rest, size);
  from->rest = wf_span_after(from->rest, bytes.size), from->is_cut |= bytes.size < size;
  return bytes;
}

static uint64_t take_big_endian(reader *from, unsigned size) {
  uint64_t number = 0;
  wf_span bytes = take_bytes(from, size);
  for (size_t i = 0; i < bytes.size; i++) number = number << 8 | wf_bytes_of(bytes)[i];
  return number;
}

static wf_pack_item signed_item(uint64_t bits, unsigned size_log2) {
  const uint64_t sign = UINT64_C(1) << ((8U << size_log2) - 1);
  return (wf_pack_item){bits & sign ? WF_PACK_NEGATIVE : WF_PACK_UNSIGNED, .number = (bits ^ sign) - sign};
}

static uint64_t take_size_of_other(reader *from, unsigned tag) {
  if (tag < BIN8) return 0;
  if (tag < EXT8) return take_big_endian(from, 1U << (tag - BIN8));
  if (tag < FLOAT32) return take_big_endian(from, 1U << (tag - EXT8)) + 1;
  return tag < UINT8 ? 4U << (tag - FLOAT32) : (1U << (tag - FIXEXT1)) + 1;
}

static wf_pack_item take_item(reader *from) {
  const wf_span whole = from->rest;
  const unsigned tag = (unsigned)take_big_endian(from, 1), size = 1U << (tag & 3);
  if (tag < FIXMAP) return (wf_pack_item){WF_PACK_UNSIGNED, .number = tag};
  if (tag < FIXARRAY) return (wf_pack_item){WF_PACK_MAP, .children = UINT64_C(2) * (tag - FIXMAP)};
  if (tag < FIXSTR) return (wf_pack_item){WF_PACK_ARRAY, .children = tag - FIXARRAY};
  if (tag < NIL) return (wf_pack_item){WF_PACK_STRING, .text = take_bytes(from, tag - FIXSTR)};
  if (tag >= NEGATIVE_FIXINT) return signed_item(tag, 0);
  if (tag >= MAP16)
    return (wf_pack_item){WF_PACK_MAP, .children = 2 * take_big_endian(from, 2U << (tag & 1))};
  if (tag >= ARRAY16)
    return (wf_pack_item){WF_PACK_ARRAY, .children = take_big_endian(from, 2U << (tag & 1))};
  if (tag >= STR8)
    return (wf_pack_item){WF_PACK_STRING,
                          .text = take_bytes(from, take_big_endian(from, 1U << (tag - STR8)))};
  if (tag >= INT8 && tag <= INT64) return signed_item(take_big_endian(from, size), tag - INT8);
  if (tag >= UINT8 && tag <= UINT64)
    return (wf_pack_item){WF_PACK_UNSIGNED, .number = take_big_endian(from, size)};
  if ((tag & ~1U) == BOOL_FALSE) return (wf_pack_item){WF_PACK_BOOLEAN, .number = tag & 1};
  (void)take_bytes(from, take_size_of_other(from, tag));
  return (wf_pack_item){WF_PACK_OTHER, .text = wf_span_first(whole, whole.size - from->rest.size)};
}

wf_pack_item wf_take_pack_item(wf_span *rest) {
  reader from = {*rest, false};
  const wf_pack_item next = take_item(&from);
  *rest = from.rest;
  return from.is_cut ? (wf_pack_item){.type = WF_PACK_NOTHING} : next;
}

wf_span wf_take_pack_value(wf_span *rest) {
  reader from = {*rest, false};
  for (uint64_t left = 1; left && !from.is_cut; left--) left += take_item(&from).children;
  const wf_span value = wf_span_first(*rest, from.is_cut ? 0 : rest->size - from.rest.size);
  *rest = from.rest;
  return value;
}

uint64_t wf_hash_pack_scalar(wf_pack_item scalar) {
  return wf_hash(scalar.text,
                 wf_hash((wf_span){(const char *)&scalar.number, sizeof scalar.number}, scalar.type));
}

// ---- Writing ----

static void set_big_endian(char *bytes, uint64_t number, size_t size) {
  for (size_t i = 0; i < size; i++) bytes[i] = (char)(number >> 8 * (size - 1 - i));
}

static void put_head(wf_buffer *out, uint64_t tag, uint64_t number, size_t size) {
  char *bytes = wf_buffer_extend(out, 1 + size);
  *bytes = (char)tag;
  set_big_endian(bytes + 1, number, size);
}

void wf_pack_scalar(wf_buffer *out, wf_pack_item scalar) {
  if (scalar.type == WF_PACK_BOOLEAN)
    put_head(out, BOOL_FALSE + scalar.number, 0, 0);
  else if (scalar.type == WF_PACK_STRING && scalar.text.size < NIL - FIXSTR)
    put_head(out, FIXSTR + scalar.text.size, 0, 0);
  else if (scalar.type == WF_PACK_STRING)
    put_head(out, STR32, scalar.text.size, sizeof(uint32_t));
  else if (scalar.number < FIXMAP)
    put_head(out, scalar.number, 0, 0);
  else
    put_head(out, scalar.type == WF_PACK_NEGATIVE ? INT64 : UINT64, scalar.number, sizeof(uint64_t));
  wf_buffer_add(out, scalar.text);
}

size_t wf_begin_pack(wf_buffer *out, wf_pack_type type) {
  put_head(out, type == WF_PACK_MAP ? MAP32 : ARRAY32, 0, sizeof(uint32_t));
  return out->size - sizeof(uint32_t);
}

void wf_end_pack(wf_buffer *out, size_t place, size_t entries) {
  set_big_endian(out->data + place, entries, sizeof(uint32_t));
}
