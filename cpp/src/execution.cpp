#include "voxform/execution.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <future>
#include <vector>

namespace voxform {
namespace {

struct Abandoned : std::exception {};

}  // namespace

void run_tasks(std::size_t count, const Execution& execution,
               const std::function<void(std::size_t, const Checkpoint&)>& task) {
    std::atomic<std::size_t> next{0};
    std::atomic<bool> failed{false};
    std::exception_ptr failure;

    const auto keep_first_failure = [&](const auto& work) {
        try {
            work();
        } catch (...) {
            if (!failed.exchange(true)) failure = std::current_exception();
        }
    };
    const auto take_tasks = [&](bool polls) {
        const Checkpoint checkpoint = [&] {
            if (failed) throw Abandoned();
            if (polls && execution.poll) execution.poll();
        };
        for (std::size_t index = next++; index < count; index = next++) {
            checkpoint();
            task(index, checkpoint);
        }
    };

    std::vector<std::future<void>> helpers;  // Their destructors wait for the threads.
    keep_first_failure([&] {
        for (std::size_t i = 1; i < std::min(execution.workers, count); ++i) {
            helpers.push_back(std::async(std::launch::async,
                                         [&] { keep_first_failure([&] { take_tasks(false); }); }));
        }
        take_tasks(true);
        for (const auto& helper : helpers) {
            while (helper.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
                if (execution.poll) execution.poll();
            }
        }
    });
    helpers.clear();
    if (failure) std::rethrow_exception(failure);
}

}  // namespace voxform
