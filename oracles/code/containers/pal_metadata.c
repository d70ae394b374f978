#include "oracles/code/containers/pal_metadata.h"

#include "oracles/base/message_pack.h"

// The bytes from the value of a key on, or an empty span. With no `name`, the key is the number.
static wf_span find_value(wf_span map, const char *name, uint64_t number) {
  for (uint64_t left = wf_take_pack_item(&map).children / 2; left && map.size;
       left--, (void)wf_take_pack_value(&map)) {
    wf_pack_item key = wf_take_pack_item(&map);
    if (name ? wf_span_is(key.text, name) : key.number == number) return map;
  }
  return (wf_span){0};
}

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
  (void)wf_take_pack_item(&pipeline);
  wf_span registers = find_value(pipeline, ".registers", 0),
          all = find_value(pipeline, ".hardware_stages", 0);
  unsigned sizes = 0;
  for (const struct stage *stage = stages; stage < stages + WF_COUNT(stages); stage++) {
    wf_span settings = find_value(all, stage->key, 0);
    uint64_t size = wf_pack_item_at(find_value(settings, ".wavefront_size", 0)).number;
    if (!size && find_value(registers, NULL, stage->first_resource).size)
      size =
          wf_pack_item_at(find_value(registers, NULL, stage->wave32_register)).number >> stage->wave32_bit & 1
              ? 32
              : 64;
    if (size != 32 && size != 64) continue;
    wf_span name = wf_pack_item_at(find_value(settings, ".entry_point_symbol", 0)).text;
    if (!name.size) name = wf_pack_item_at(find_value(settings, ".entry_point", 0)).text;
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
