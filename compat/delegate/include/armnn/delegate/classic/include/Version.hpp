#pragma once

// The version of the original delegate whose interface this has.
#define DELEGATE_MAJOR_VERSION 29
#define DELEGATE_MINOR_VERSION 1
#define DELEGATE_PATCH_VERSION 1
#define DELEGATE_VERSION "29.1.1"
