/* The opaque objects, declared together because they refer to one another. */
#pragma once

#include <glib.h>

/* The Windows DLL has a list of its exports. */
#ifdef __ELF__
#define GG_API __attribute__ ((visibility ("default")))
#else
#define GG_API
#endif

/* A time-out that never ends. */
#define GG_WAIT_FOREVER ((gint64) -1)

typedef struct GgCamera GgCamera;
typedef struct GgCameraList GgCameraList;
typedef struct GgFeature GgFeature;
typedef struct GgFeed GgFeed;
typedef struct GgFeedBuffer GgFeedBuffer;
typedef struct GgFindings GgFindings;
typedef struct GgFrame GgFrame;
typedef struct GgFrameSet GgFrameSet;
typedef struct GgImage GgImage;
typedef struct GgPipeline GgPipeline;
typedef struct GgRecordedFrame GgRecordedFrame;
typedef struct GgRecorder GgRecorder;
typedef struct GgRecorderOptions GgRecorderOptions;
typedef struct GgRecording GgRecording;
typedef struct GgReplay GgReplay;
typedef struct GgRig GgRig;
typedef struct GgSetup GgSetup;
typedef struct GgSimulator GgSimulator;
typedef struct GgSource GgSource;
typedef struct GgStage GgStage;
typedef struct GgStream GgStream;
