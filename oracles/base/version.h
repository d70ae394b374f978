// The release. CMakeLists.txt reads it from here.
#ifndef WF_VERSION_H
#define WF_VERSION_H

#define WF_VERSION "0.3.0"

#endif
