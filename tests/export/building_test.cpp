// Exported projects are really built, and on a GPU they are compared with `render`.
#include <gmock/gmock.h>

#include "compile/toolkit.hpp"
#include "gpu/cuda_device.hpp"
#include "image/image_file.hpp"
#include "os/files.hpp"
#include "support/environment.hpp"
#include "support/program.hpp"

namespace ks {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

const Words pixels{
    "pixels.cu.in",     "-Iinclude",        "-DSCALE=(4 + 4)", "-DLABEL=\"a;${b}, 'c'\"",
    "--set=tint=cold",  "--set=stripes=on", "--input=in.png",  "--size=61x40",
    "--format=rgba16f", "--flip-y",         "--time=1.5",      "--cuda-flag=--fmad=false"};
const Words passes{"passes.cu.in",  "--input=photo=in.png", "--size=61x41", "--format=rgba32f",
                   "--set=steps=3", "--set=camera.yaw=-70", "--mouse=10,20"};
const Words ported{
    "ported.cu.in",
    "--input=in.png",
    "--size=80x50",
    "--pass=seed; once; grid.cells=buffer(a)",
    "--pass=spread<RADIUS>; repeat 3; from=buffer(a); to=buffer(b); round=step; swap a b",
    "--pass=count; joined",
    "--pass=draw; out=frame(input); heat=buffer(a); photo=input(linear,mirror,normalized)",
    "--bind=weights=0.25,0.5,0.25",
    "--bind=shifts=0.1,0.02,0.2,0.01",
    "--bind=table=file(table.bin)",
    "--bind=none=null",
    "--bind=wave=sin(time)/4+frame%2",
    "--bind=light.color=1,0.5,frame",
    "--bind=light.on=control",
    "--bind=light.power=control",
    "--set=mode=inverted",
    "--set=rate=0.9",
    "--set=light.power=1.5"};

class Project : public testing::Test {
 protected:
  Project() {
    fs::copy(test::source_folder() / "tests/export/kernels", sandbox / "",
             fs::copy_options::recursive);
    Image image({97, 64}, 3, SampleType::uint8);
    for (std::size_t i = 0; i < image.bytes.size(); ++i) image.bytes[i] = std::byte(i * i / 50);
    write_image(sandbox / "in.png", image);
    write_file(sandbox / "table.bin", "0123456789abcdef");
    sandbox.options.time_limit = std::chrono::minutes(10);
  }

  void run(Words command, const Words& more = {}) const {
    command.insert(command.end(), more.begin(), more.end());
    const ProcessResult result = run_process(command, sandbox.options);
    if (!result.succeeded())
      throw std::runtime_error(shell_line(command) + "\n" + result.out + result.err);
  }

  /// Into the same place each time, so that the library is compiled once.
  void export_and_build(const Words& options) const {
    fs::remove_all(sandbox / "my project");
    run({program, "export", "my project"}, options);
    run({"cmake", "-S", "my project", "-B", "build"});
    run({"cmake", "--build", "build"});
  }

  const std::string program = test::built_program("kernelscope");
  test::Sandbox sandbox;
};

TEST_F(Project, BuildsWithNoFlags) {
  for (const Words& options : {pixels, passes, ported}) {
    export_and_build(options);
    const std::string& kernel = options[0];
    EXPECT_EQ(read_file(sandbox / "my project/kernel" / kernel, 1 << 20),
              read_file(sandbox / kernel, 1 << 20));
    for (const auto& file : fs::directory_iterator(sandbox / "my project/data")) {
      EXPECT_TRUE(fs::exists(sandbox / "build/data" / file.path().filename())) << file;
    }
    EXPECT_THAT(run_process({sandbox / "build/viewer", "--help"}).err,
                testing::HasSubstr("--frames"));
  }
}

TEST_F(Project, EveryDownsampleKernelCompilesAsCpp17) {
  std::string unit;
  for (const auto& file : fs::directory_iterator(test::source_folder() / "kernels/downsample")) {
    if (file.path().extension() == ".cu") unit += "#include \"" + file.path().string() + "\"\n";
  }
  ASSERT_THAT(unit, testing::HasSubstr("area_wide.cu"));
  write_file(sandbox / "all.cu", unit);
  EXPECT_NO_THROW(run({find_toolkit_program("nvcc").value(), "-std=c++17", "-ptx", "all.cu",
                       "--expt-relaxed-constexpr", "-I", test::source_folder(), "-I",
                       test::source_folder() / "kernels/include"}));
}

TEST_F(Project, DrawsWhatRenderDraws) {
  if (const auto reason = why_no_cuda()) GTEST_SKIP() << "needs a GPU: " << *reason;
  const char* display = std::getenv("DISPLAY");
  if (display == nullptr) GTEST_SKIP() << "needs a display";
  sandbox.options.environment["DISPLAY"] = display;
  const Words unchecked{"unchecked.cu.in", "--entry", "rows", "--size", "100x50"};
  const Words box{"--kernel=downsample", "--set=filter=box", "--input=in.png", "--size=5x3"};
  const Words wide{"--kernel=downsample", "--size=2x700"};
  for (const Words& options : {pixels, passes, ported, unchecked, box, wide}) {
    export_and_build(options);
    run({sandbox / "build/viewer", "--frames", "3", "--fps", "10", "-o", "own.npy"});
    run({program, "render", "--frames", "3", "--fps", "10", "-o", "wanted.npy"}, options);
    EXPECT_TRUE(read_image(sandbox / "own.npy") == read_image(sandbox / "wanted.npy"))
        << shell_line(options);
  }
}

}  // namespace
}  // namespace ks
