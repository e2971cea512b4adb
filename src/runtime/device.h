// The one device: its contexts, streams and events, by the handles that C code holds.
#pragma once

#include <memory>

#include "runtime/handles.h"
#include "runtime/stream.h"

namespace jumar::runtime {

inline constexpr int kDeviceCount = 1;

/// Counts: the device stays set until each `set_device` has had its `reset_device`.
void set_device(int device);
void reset_device(int device);

void* create_context(int device);
void destroy_context(void* context);
void set_current_context(void* context);
/// The thread's own context, or else any that the process has. Throws if there is none.
void* current_context();

Handles<Stream>& streams();
Handles<Event>& events();

/// The stream of an `aclrtStream`; null is the default stream.
std::shared_ptr<Stream> stream_of(void* handle);

/// Waits for every stream, and leaves their failures for their own synchronisation.
void drain_device();
/// Waits for every stream, and throws the first failure.
void synchronize_device();

}  // namespace jumar::runtime
