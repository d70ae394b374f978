// Standard output and standard error in the child of a fork server, where both are files in memory.
#ifndef WF_STREAMS_H
#define WF_STREAMS_H

// From this call on, LLVM does not buffer standard output, so a crash loses none of it, and most writes to
// either stream need no system call. The files then have runs of zeros in them, which are no part of the
// text.
void wf_map_streams(void);

#endif
