// What tells one build of a subject from another with the same name and version.
#ifndef WF_BUILD_DIGEST_H
#define WF_BUILD_DIGEST_H

#include "oracles/subjects/subject.h"

// A hash of the subject's files: LLVM's tools and libraries, the plug-in, the recordings, or the programs and
// files that the command of a pipe names.
uint64_t wf_build_digest(const wf_subject *subject);

// Whether those files are all of the subject. A plug-in, a command or a script may load any other.
bool wf_digest_covers_build(const wf_subject *subject);

#endif
