// A correct program that uses every kind of memory, and orders its work in every way. Each kernel
// adds to what is there, so the sums show whether anything ran twice, or not at all.
#include <cuda.h>
#include <cuda_runtime.h>

#include <cstdio>
#include <numeric>
#include <thread>
#include <vector>

constexpr int count = 1 << 20;
constexpr std::size_t bytes = count * sizeof(int);

__device__ int in_variable[256];

struct Node {
  int* values;
  const Node* next;
};

__global__ void add(int* values, int length) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < length) values[i] += i % 7;
}

__global__ void add_before(int* end) {
  end[-1 - static_cast<int>(threadIdx.x)] += 1;
}

__global__ void add_along(Node first) {
  for (const Node* node = &first; node != nullptr; node = node->next)
    node->values[threadIdx.x] += 1;
}

void print_sum(const char* kind, const int* values, int length = count) {
  std::vector<int> copy(length);
  cudaDeviceSynchronize();
  cudaMemcpy(copy.data(), values, length * sizeof(int), cudaMemcpyDefault);
  std::printf("%s %d\n", kind, std::accumulate(copy.begin(), copy.end(), 0));
}

void exercise(const char* kind, int* values, int length = count) {
  cudaMemset(values, 0, length * sizeof(int));
  add<<<count / 256, 256>>>(values, length);
  print_sum(kind, values, length);
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define DRIVER(name) reinterpret_cast<decltype(&name)>(driver_function(#name))

void* driver_function(const char* name) {
  void* function = nullptr;
  cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault);
  return function;
}

/// One range of addresses, in two pieces of memory.
int* make_virtual() {
  CUmemAllocationProp kind{};
  kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  CUdeviceptr start = 0;
  DRIVER(cuMemAddressReserve)(&start, bytes, 0, 0, 0);
  for (const std::size_t offset : {std::size_t{0}, bytes / 2}) {
    CUmemGenericAllocationHandle piece = 0;
    DRIVER(cuMemCreate)(&piece, bytes / 2, &kind, 0);
    DRIVER(cuMemMap)(start + offset, bytes / 2, 0, piece, 0);
  }
  const CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  DRIVER(cuMemSetAccess)(start, bytes, &access, 1);
  return reinterpret_cast<int*>(start);  // NOLINT(performance-no-int-to-ptr)
}

void replay_graph(int* values) {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  add<<<count / 128, 128, 0, stream>>>(values, count);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&ready, graph);
  for (int i = 0; i < 3; ++i) cudaGraphLaunch(ready, stream);
  print_sum("graph", values);
}

int main() {
  int* plain = nullptr;
  int* pinned = nullptr;
  int* managed = nullptr;
  int* pooled = nullptr;
  void* variable = nullptr;
  if (cudaMalloc(&plain, bytes) != cudaSuccess) return 1;
  cudaMallocHost(&pinned, bytes);
  cudaMallocManaged(&managed, bytes);
  cudaMallocAsync(&pooled, bytes, nullptr);
  cudaGetSymbolAddress(&variable, in_variable);
  std::vector<int> own(count);
  void* registered = nullptr;
  cudaHostRegister(own.data(), bytes, cudaHostRegisterMapped);
  cudaHostGetDevicePointer(&registered, own.data(), 0);

  exercise("plain", plain);
  exercise("pinned", pinned);
  exercise("registered", static_cast<int*>(registered));
  exercise("managed", managed);
  exercise("pooled", pooled);
  exercise("virtual", make_virtual());
  exercise("variable", static_cast<int*>(variable), 256);

  Node* second = nullptr;
  const Node tail{pooled, nullptr};
  cudaMalloc(&second, sizeof tail);
  cudaMemcpy(second, &tail, sizeof tail, cudaMemcpyHostToDevice);
  add_along<<<1, 32>>>({plain, second});
  add_before<<<1, 32>>>(plain + count);
  print_sum("linked", pooled);
  replay_graph(plain);

  std::thread other([&] {
    add<<<count / 64, 64, 0, cudaStreamPerThread>>>(pooled, count);
    // Without this wait, the thread has hung at its end on a busy card, with driver 580.
    cudaStreamSynchronize(cudaStreamPerThread);
  });
  add<<<count / 64, 64, 0, cudaStreamPerThread>>>(plain, count);
  other.join();
  print_sum("threads", pooled);
  cudaHostUnregister(own.data());

  cudaDeviceReset();
  cudaMalloc(&plain, bytes);
  exercise("after a reset", plain);
  return cudaGetLastError() == cudaSuccess ? 0 : 1;
}
