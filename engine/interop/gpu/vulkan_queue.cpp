#include "gpu/vulkan_queue.hpp"

#include <chrono>
#include <limits>

#include "core/error.hpp"
#include "core/log.hpp"
#include "gpu/vulkan_buffer.hpp"

namespace ks {
namespace {

constexpr std::uint32_t stamps_in_batch = 64;

double steady_us() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::micro>(now).count();
}

}  // namespace

VulkanQueue::VulkanQueue(const DeviceUuid& uuid, cudaStream_t stream,
                         VulkanDevice::FindFunction find)
    : device_(uuid, VulkanDevice::Purpose::launching, find), owner_(api()), stream_(stream) {
  KS_VK(api(), vkGetDeviceQueue)(api().device, api().queue_family, 0, &queue_);
  const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                     VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                     api().queue_family};
  pool_ = KS_VK_MAKE(owner_, CommandPool, pool);
  VkPhysicalDeviceProperties card{};
  KS_VK(api(), vkGetPhysicalDeviceProperties)(api().card, &card);
  tick_us_ = card.limits.timestampPeriod / 1000.0;
}

VulkanQueue::~VulkanQueue() {
  finish_quietly();
}

VulkanQueue::Batch VulkanQueue::make_batch() {
  Batch batch;
  const VkCommandBufferAllocateInfo commands{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                             nullptr, pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  check_vulkan(KS_VK(api(), vkAllocateCommandBuffers)(api().device, &commands, &batch.commands),
               "allocate a command buffer");
  batch.fence = KS_VK_MAKE(owner_, Fence, VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
  const VkQueryPoolCreateInfo timestamps{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                         .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                         .queryCount = stamps_in_batch};
  batch.timestamps = KS_VK_MAKE(owner_, QueryPool, timestamps);
  return batch;
}

VkCommandBuffer VulkanQueue::commands() {
  if (open_) return open_->commands;
  if (spare_.empty()) spare_.push_back(make_batch());
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                       VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check_vulkan(KS_VK(api(), vkBeginCommandBuffer)(spare_.back().commands, &begin),
               "begin a command buffer");
  open_ = std::move(spare_.back());
  spare_.pop_back();
  return open_->commands;
}

// No specification says which stage a kernel's launch belongs to.
void VulkanQueue::barrier() {
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                               VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  KS_VK(api(), vkCmdPipelineBarrier)(commands(), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                     VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &memory, 0, nullptr,
                                     0, nullptr);
}

std::shared_ptr<const VulkanStamp> VulkanQueue::stamp() {
  if (open_ && open_->stamps.size() == stamps_in_batch) submit();
  VkCommandBuffer recording = commands();
  const auto index = static_cast<std::uint32_t>(open_->stamps.size());
  if (index == 0)
    KS_VK(api(), vkCmdResetQueryPool)(recording, open_->timestamps, 0, stamps_in_batch);
  KS_VK(api(), vkCmdWriteTimestamp)(recording, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                    open_->timestamps, index);
  return open_->stamps.emplace_back(std::make_shared<VulkanStamp>(VulkanStamp{*this}));
}

std::uint64_t VulkanQueue::submit() {
  if (!open_) return submitted_;
  if (stream_ != nullptr) ks::finish(stream_);
  Batch batch = *std::exchange(open_, std::nullopt);
  check_vulkan(KS_VK(api(), vkEndCommandBuffer)(batch.commands), "end a command buffer");
  const VkSubmitInfo work{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &batch.commands};
  check_vulkan(KS_VK(api(), vkQueueSubmit)(queue_, 1, &work, batch.fence), "submit to Vulkan");
  running_.push_back(std::move(batch));
  return ++submitted_;
}

void VulkanQueue::align_clock() {
  constexpr double life_us = 200'000;
  if (steady_us() - aligned_us_ < life_us) return;
  const VkCalibratedTimestampInfoEXT clock{VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, nullptr,
                                           VK_TIME_DOMAIN_DEVICE_EXT};
  double quickest = std::numeric_limits<double>::max();
  for (int attempt = 0; attempt < 3; ++attempt) {
    std::uint64_t ticks = 0;
    std::uint64_t deviation = 0;
    const double before = steady_us();
    check_vulkan(
        KS_VK(api(), vkGetCalibratedTimestampsEXT)(api().device, 1, &clock, &ticks, &deviation),
        "read Vulkan's clock");
    const double took = steady_us() - before;
    if (took >= quickest) continue;
    quickest = took;
    aligned_ticks_ = ticks;
    aligned_us_ = before + took / 2;
  }
}

void VulkanQueue::read_stamps(Batch& batch) {
  std::array<std::uint64_t, stamps_in_batch> ticks{};
  check_vulkan(
      KS_VK(api(), vkGetQueryPoolResults)(api().device, batch.timestamps, 0, batch.stamps.size(),
                                          sizeof ticks, ticks.data(), sizeof ticks[0],
                                          VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
      "read Vulkan's timestamps");
  align_clock();
  for (std::size_t i = 0; i < batch.stamps.size(); ++i) {
    const auto since = static_cast<std::int64_t>(ticks.at(i) - aligned_ticks_);
    batch.stamps[i]->cpu_us = aligned_us_ + static_cast<double>(since) * tick_us_;
  }
  batch.stamps.clear();
}

bool VulkanQueue::retire_oldest(std::uint64_t patience_ns) {
  Batch& batch = running_.front();
  const VkResult state =
      KS_VK(api(), vkWaitForFences)(api().device, 1, &batch.fence, VK_TRUE, patience_ns);
  if (state == VK_TIMEOUT) return false;
  check_vulkan(state, "wait for Vulkan");
  if (!batch.stamps.empty()) read_stamps(batch);
  check_vulkan(KS_VK(api(), vkResetFences)(api().device, 1, &batch.fence), "reset a fence");
  spare_.push_back(std::move(batch));
  running_.pop_front();
  return true;
}

void VulkanQueue::wait_for(std::uint64_t batch) {
  constexpr double spin_us = 1000;
  constexpr std::uint64_t short_wait_ns = 50'000'000;
  if (submitted_ - running_.size() >= batch) return;
  const double began_us = steady_us();
  while (submitted_ - running_.size() < batch) {
    // Waking from a sleep takes longer than a light frame does, so it spins first, as CUDA would.
    if (steady_us() - began_us < spin_us) {
      retire_oldest(0);
      continue;
    }
    if (retire_oldest(short_wait_ns)) continue;
    const LongWaitOutsideCuda announced;
    while (!retire_oldest(short_wait_ns)) continue;
  }
  is_slow_ = (steady_us() - began_us) * 1000 > short_wait_ns;
}

void VulkanQueue::end_launch() {
  barrier();
  if (is_slow_) submit();
}

void VulkanQueue::finish_quietly() noexcept {
  try {
    if (!device_lost()) finish();
  } catch (const std::exception& error) {
    log(LogLevel::warning, error.what());
  }
}

void VulkanQueue::poll() {
  while (!running_.empty() && retire_oldest(0)) continue;
}

VulkanQueue::Location VulkanQueue::locate(const void* shared) const {
  const auto* byte = static_cast<const std::byte*>(shared);
  if (auto after = buffers_.upper_bound(byte); after != buffers_.begin()) {
    const VulkanBuffer& buffer = *(--after)->second;
    const auto offset = static_cast<VkDeviceSize>(byte - buffer.shared());
    if (offset < buffer.bytes()) return {buffer.handle(), offset, buffer.address() + offset};
  }
  fail("a launch in Vulkan was given memory that only CUDA can reach");
}

}  // namespace ks
