// libgputk, of later copies of the GPU Teaching Kit: the calls of wb.h under other names.
#ifndef KGRADE_GPUTK_H
#define KGRADE_GPUTK_H

#include "wb.h"

#define gpuTKBool wbBool
#define gpuTKReal_t wbReal_t
#define gpuTKTrue wbTrue
#define gpuTKFalse wbFalse
#define gpuTKMalloc wbMalloc
#define gpuTKFree wbFree
#define gpuTKNewArray wbNewArray
#define gpuTKAssert wbAssert
#define gpuTKArg_t wbArg_t
#define gpuTKArg_read wbArg_read
#define gpuTKArg_getInputCount wbArg_getInputCount
#define gpuTKArg_getInputFile wbArg_getInputFile
#define gpuTKArg_getOutputFile wbArg_getOutputFile
#define gpuTKArg_getExpectedOutputFile wbArg_getExpectedOutputFile
#define gpuTKArg_getType wbArg_getType
#define gpuTKImage_t wbImage_t
#define gpuTKImage_channels wbImage_channels
#define gpuTKImage_new wbImage_new
#define gpuTKImage_delete wbImage_delete
#define gpuTKImage_getWidth wbImage_getWidth
#define gpuTKImage_getHeight wbImage_getHeight
#define gpuTKImage_getChannels wbImage_getChannels
#define gpuTKImage_getPitch wbImage_getPitch
#define gpuTKImage_getData wbImage_getData
#define gpuTKImage_setWidth wbImage_setWidth
#define gpuTKImage_setHeight wbImage_setHeight
#define gpuTKImage_setChannels wbImage_setChannels
#define gpuTKImage_setPitch wbImage_setPitch
#define gpuTKImage_setData wbImage_setData
#define gpuTKImport wbImport
#define gpuTKPPM_import wbPPM_import
#define gpuTKImport_flag wbImport_flag
#define gpuTKSolution wbSolution
#define gpuTKExport wbExport
#define gpuTKLog wbLog
#define gpuTKTime_start wbTime_start
#define gpuTKTime_stop wbTime_stop

#endif
