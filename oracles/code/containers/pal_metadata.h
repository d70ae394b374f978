// The wave sizes of graphics and compute shaders, which PAL keeps in a note.
#ifndef WF_PAL_METADATA_H
#define WF_PAL_METADATA_H

#include "oracles/base/map.h"

// Both set the wave size, 32 or 64, by the hash of each entry point's name. They return the size that all
// shaders share, or 0.
unsigned wf_read_pal_metadata(wf_span message_pack, wf_map *wave_sizes);
unsigned wf_read_pal_registers(wf_span pairs, wf_map *wave_sizes); // the older note, of numbers and values

#endif
