// The five laws of the core. Each check returns NULL, or the name of the law that is broken.
#ifndef WF_LAWS_H
#define WF_LAWS_H

#include "isa/isa.h"

// Bytes, Idempotence, Length and Text, for the first instruction in `bytes`.
const char *wf_check_bytes(const wf_target *target, const uint8_t *bytes, size_t size);

// Source, for one statement; then the other four for the bytes that it gives.
const char *wf_check_text(const wf_target *target, const char *text, size_t length);

#endif
