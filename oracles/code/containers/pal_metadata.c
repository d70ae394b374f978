// MessagePack is searched in place. Its C library builds a tree first, and allocates whatever size a damaged
// file claims.
#include "oracles/code/containers/pal_metadata.h"

#include "oracles/code/containers/readers.h"

typedef struct {
  uint64_t number;
  wf_span text;
  uint64_t children; // a map has two for each entry
} item;

static uint64_t take_big_endian(wf_span *rest, size_t size) {
  uint64_t number = 0;
  wf_span bytes = wf_span_first(*rest, size);
  for (size_t i = 0; i < bytes.size; i++) number = number << 8 | wf_bytes_of(bytes)[i];
  *rest = wf_span_after(*rest, bytes.size);
  return number;
}

// Takes one item, without its children.
static item take_item(wf_span *rest) {
  item next = {0};
  uint64_t tag = take_big_endian(rest, 1), length = 0;
  if (tag < 0x80)
    next.number = tag;
  else if (tag < 0x90)
    next.children = 2 * (tag & 15); // fixmap
  else if (tag < 0xa0)
    next.children = tag & 15; // fixarray
  else if (tag < 0xc0)
    length = tag & 31; // fixstr
  else if (tag >= 0xc4 && tag <= 0xc6)
    length = take_big_endian(rest, 1U << (tag - 0xc4)); // bin
  else if (tag >= 0xc7 && tag <= 0xc9)
    length = take_big_endian(rest, 1U << (tag - 0xc7)) + 1; // ext
  else if (tag >= 0xca && tag <= 0xd3)
    next.number = take_big_endian(rest, 1U << (tag & 3)); // float, uint, int
  else if (tag >= 0xd4 && tag <= 0xd8)
    length = (1U << (tag - 0xd4)) + 1; // fixext
  else if (tag >= 0xd9 && tag <= 0xdb)
    length = take_big_endian(rest, 1U << (tag - 0xd9)); // str
  else if (tag >= 0xdc && tag <= 0xdf)
    next.children = take_big_endian(rest, 2U << (tag & 1)) << (tag >= 0xde); // array, map
  next.text = wf_span_first(*rest, length);
  *rest = wf_span_after(*rest, next.text.size);
  return next;
}

static void skip_value(wf_span *rest) {
  for (uint64_t left = 1; left && rest->size; left--) left += take_item(rest).children;
}

// The bytes from the value of a key on, or an empty span. With no `name`, the key is the number.
static wf_span find_value(wf_span map, const char *name, uint64_t number) {
  for (uint64_t left = take_item(&map).children / 2; left && map.size; left--, skip_value(&map)) {
    item key = take_item(&map);
    if (name ? wf_span_is(key.text, name) : key.number == number) return map;
  }
  return (wf_span){0};
}

static item item_at(wf_span value) { return take_item(&value); }

// Before version 3, a stage is wave64 unless a bit of a register says otherwise.
static const struct stage {
  const char *key, *entry_point;
  uint64_t first_resource; // the register that every shader of the stage sets
  uint64_t wave32_register;
  unsigned wave32_bit;
} stages[] = {{".hs", "_amdgpu_hs_main", 0x2d0a, 0xa2d5, 21},
              {".gs", "_amdgpu_gs_main", 0x2c8a, 0xa2d5, 22},
              {".vs", "_amdgpu_vs_main", 0x2c4a, 0xa2d5, 23},
              {".ps", "_amdgpu_ps_main", 0x2c0a, 0xa1b6, 15},
              {".cs", "_amdgpu_cs_main", 0x2e12, 0x2e00, 15}};

// `sizes` has a bit for each wave size that was seen.
static unsigned shared_size(unsigned sizes) { return sizes == 32 || sizes == 64 ? sizes : 0; }

unsigned wf_read_pal_metadata(wf_span message_pack, wf_map *wave_sizes) {
  wf_span pipeline = find_value(message_pack, "amdpal.pipelines", 0);
  (void)take_item(&pipeline);
  wf_span registers = find_value(pipeline, ".registers", 0),
          all = find_value(pipeline, ".hardware_stages", 0);
  unsigned sizes = 0;
  for (const struct stage *stage = stages; stage < stages + WF_COUNT(stages); stage++) {
    wf_span settings = find_value(all, stage->key, 0);
    uint64_t size = item_at(find_value(settings, ".wavefront_size", 0)).number;
    if (!size && find_value(registers, NULL, stage->first_resource).size)
      size = item_at(find_value(registers, NULL, stage->wave32_register)).number >> stage->wave32_bit & 1
                 ? 32
                 : 64;
    if (size != 32 && size != 64) continue;
    wf_span name = item_at(find_value(settings, ".entry_point_symbol", 0)).text;
    if (!name.size) name = item_at(find_value(settings, ".entry_point", 0)).text;
    *wf_map_at(wave_sizes, wf_hash(name.size ? name : wf_span_of(stage->entry_point), 0)) = size;
    sizes |= (unsigned)size;
  }
  return shared_size(sizes);
}

unsigned wf_read_pal_registers(wf_span pairs, wf_map *wave_sizes) {
  unsigned sizes = 0;
  for (const struct stage *stage = stages; stage < stages + WF_COUNT(stages); stage++) {
    bool is_used = false, is_wave32 = false;
    uint64_t number = 0, value = 0;
    for (wf_span rest = pairs; wf_take_number(&rest, 4, &number) && wf_take_number(&rest, 4, &value);) {
      is_used |= number == stage->first_resource;
      is_wave32 |= number == stage->wave32_register && value >> stage->wave32_bit & 1;
    }
    if (is_used)
      sizes |= (unsigned)(*wf_map_at(wave_sizes, wf_hash_text(stage->entry_point, 0)) = is_wave32 ? 32 : 64);
  }
  return shared_size(sizes);
}
