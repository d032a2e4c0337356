// How a long call runs: on how many threads, and how its caller can stop it.
#pragma once

#include <cstddef>
#include <functional>

namespace voxform {

struct Execution {
    /// The most threads to use, the calling one included.
    std::size_t workers = 1;
    /// Called now and then, on the calling thread only. It stops the call by throwing.
    std::function<void()> poll{};
};

/// A task that can run for long calls this every few milliseconds; it throws once the call is over.
using Checkpoint = std::function<void()>;

/// Runs task(index, checkpoint) for each index below count, handing them out in order.
/// The first exception stops the other threads at their next checkpoint, and is thrown again here.
void run_tasks(std::size_t count, const Execution& execution,
               const std::function<void(std::size_t, const Checkpoint&)>& task);

}  // namespace voxform
