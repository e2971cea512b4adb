// Races between streams, and between a stream and the host.
#include "report/capture.h"
#include "runtime/on_device.h"

namespace jumar::test {
namespace {

class Streams : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    ASSERT_EQ(aclrtCreateStream(&other), ACL_SUCCESS);
    ASSERT_EQ(aclrtCreateEvent(&event), ACL_SUCCESS);
    ASSERT_EQ(aclrtMalloc(&block, 1024, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
  }
  void TearDown() override {
    EXPECT_EQ(aclrtDestroyEvent(event), ACL_SUCCESS);
    EXPECT_EQ(aclrtDestroyStream(other), ACL_SUCCESS);
    OnDevice::TearDown();
  }

  void* at(size_t offset) const { return static_cast<char*>(block) + offset; }
  void write(aclrtStream on, size_t offset = 0) const {
    aclrtMemsetAsync(at(offset), 64, 1, 64, on);
  }
  void copy(aclrtStream on, size_t to) const {
    aclrtMemcpyAsync(at(to), 64, at(0), 64, ACL_MEMCPY_DEVICE_TO_DEVICE, on);
  }
  void read_on_host() const {
    char bytes[64];
    aclrtMemcpy(bytes, 64, block, 64, ACL_MEMCPY_DEVICE_TO_HOST);
  }

  /// What has been found since the last call. A finding must also fail a synchronisation.
  std::string found() {
    const bool failed = (aclrtSynchronizeStream(stream) | aclrtSynchronizeStream(other) |
                         aclrtSynchronizeStream(stream)) != 0;
    const std::vector<report::Finding> all = capture.so_far().findings;
    const bool any = std::exchange(seen, all.size()) != all.size();
    EXPECT_EQ(failed, any);
    return any ? all.back().message : "";
  }

  aclrtStream other = nullptr;
  aclrtEvent event = nullptr;
  void* block = nullptr;
  report::Capture capture;
  size_t seen = 0;
};

TEST_F(Streams, RaceOverBytesThatOneOfThemWrites) {
  write(stream), write(other, 48);
  EXPECT_TRUE(mentions(found(), "writes 16 bytes that aclrtMemsetAsync may still be writing"));
  write(other), copy(stream, 128);
  EXPECT_TRUE(mentions(found(), "aclrtMemcpyAsync reads 64 bytes"));
  write(stream), write(other, 64);
  EXPECT_EQ(found(), "");
  copy(stream, 128), copy(other, 256);
  EXPECT_EQ(found(), "");
}

TEST_F(Streams, AreOrderedByAnEventOrThroughTheHost) {
  write(stream), aclrtRecordEvent(event, stream), aclrtStreamWaitEvent(other, event), write(other);
  EXPECT_EQ(found(), "");
  write(stream), aclrtRecordEvent(event, stream), aclrtSynchronizeEvent(event), write(other);
  EXPECT_EQ(found(), "");
  aclrtRecordEvent(event, stream), write(stream), aclrtStreamWaitEvent(other, event), write(other);
  EXPECT_NE(found(), "");
}

TEST_F(Streams, AreOrderedByANotifyThatIsAwaitedFirst) {
  aclrtNotify notify = nullptr;
  ASSERT_EQ(aclrtCreateNotify(&notify, 0), ACL_SUCCESS);
  aclrtWaitAndResetNotify(notify, other, 0), write(other);
  EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(other, 5), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
  write(stream), aclrtRecordNotify(notify, stream);
  EXPECT_EQ(found(), "");
  aclrtRecordNotify(notify, stream), write(stream);
  aclrtWaitAndResetNotify(notify, other, 0), write(other);
  EXPECT_NE(found(), "");
  aclrtWaitAndResetNotify(notify, other, 1);
  EXPECT_TRUE(refused(aclrtSynchronizeStream(other), static_cast<int>(Status::timeout),
                      "no stream has recorded the notify after 1 s"));
  EXPECT_EQ(aclrtDestroyNotify(notify), ACL_SUCCESS);
}

TEST_F(Streams, ACopyOnTheHostWaitsForNone) {
  write(stream), read_on_host();
  EXPECT_TRUE(mentions(found(), "aclrtMemcpy reads 64 bytes"));
  read_on_host(), write(stream), aclrtSynchronizeStream(stream), read_on_host();
  EXPECT_EQ(found(), "");
  write(stream), aclrtRecordEvent(event, stream), aclrtStreamWaitEvent(other, event);
  aclrtSynchronizeStream(other), read_on_host();
  EXPECT_EQ(found(), "");
}

}  // namespace
}  // namespace jumar::test
