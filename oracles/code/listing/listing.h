// The disassembly of whole sections, written to standard output.
#ifndef WF_LISTING_H
#define WF_LISTING_H

#include "oracles/base/map.h"
#include "oracles/code/containers/containers.h"

typedef struct {
  wf_target target;
  bool exact;           // the listing assembles to the same bytes
  bool fields;          // each instruction as its fields
  bool effects;         // and what it reads and writes
  bool bare;            // no labels, addresses or indentation
  bool follows_waves;   // each kernel is read with its own wave size
  wf_map labels;        // that have been printed
  wf_map owners;        // the number of the first code object with each name
  size_t object_number; // from 1; the caller counts
  size_t section_count, unnamed_kernels;
  wf_buffer text;
} wf_listing;

void wf_list_section(wf_listing *listing, const wf_section *section);

// The number of lines that an exact listing for this target would give as data.
size_t wf_count_inexact(const wf_target *target, const wf_section *section);

// R600 programs one after another, with padding between them.
void wf_list_programs(wf_listing *listing, wf_span code, uint64_t address);

void wf_listing_finish(wf_listing *listing);

// ---- symbols.c: each adds lines, with any name made safe ----

void wf_list_comment(wf_listing *listing, const char *before, const char *name);
void wf_list_heading(wf_listing *listing, const wf_section *section);
void wf_list_symbol(wf_listing *listing, const char *name);

// `end` is the offset after the instruction that was listed last.
void wf_list_relocation(wf_listing *listing, const wf_section_relocation *relocation, size_t end);

void wf_list_descriptor(wf_listing *listing, const char *kernel, const uint8_t *bytes, bool is_in_code);
void wf_list_descriptors(wf_listing *listing, const wf_code_object *object); // in a section of data

#endif
