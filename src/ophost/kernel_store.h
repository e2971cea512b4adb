// An operator's compiled kernels: built from source when first needed, or read from a saved folder.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <tuple>

#include "ophost/directory.h"
#include "ophost/kernel_source.h"
#include "ophost/operator.h"

namespace jumar::ophost {

class KernelStore {
 public:
  KernelStore(const HostLibrary& host, Directory sources, toolchain::Flags flags)
      : host_(host), sources_(std::move(sources)), flags_(std::move(flags)) {}
  KernelStore(const HostLibrary& host, Path saved) : host_(host), saved_(std::move(saved)) {}

  /// Refuses a key that the kernel does not serve.
  const KernelEntry& get(const Definition& definition, const Soc& soc, size_t variant,
                         uint64_t key);

  void build_all(const Definition& definition, const Soc& soc, Depth depth) const;
  void save(const Definition& definition, const Soc& soc, const Path& folder) const;

 private:
  struct Planned;
  std::vector<Planned> plan(const Definition& definition, const Soc& soc) const;
  KernelSource source(const Definition& definition, const Soc& soc, size_t variant) const;
  Path find_saved(const Definition& definition, const Soc& soc, size_t variant, uint64_t key) const;

  const HostLibrary& host_;
  std::optional<Directory> sources_;
  toolchain::Flags flags_;
  Path saved_;
  std::mutex mutex_;
  std::map<std::tuple<SocFamily, size_t, uint64_t>, const KernelEntry*> loaded_;
};

}  // namespace jumar::ophost
