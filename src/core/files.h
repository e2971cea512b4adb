// Whole files. Every failure is an Error that names the path and the cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>

namespace jumar {

/// The file's bytes; refuses more than `limit` of them.
std::string read_file(const std::filesystem::path& path, int64_t limit = int64_t{1} << 30);

/// `read_file` without a UTF-8 byte order mark, and with CRLF turned into LF.
std::string read_text(const std::filesystem::path& path, int64_t limit = int64_t{1} << 30);

/// Writes the parts one after another. Readers see the old file or the new one, never a piece.
void write_file(const std::filesystem::path& path, std::initializer_list<std::string_view> parts);
inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  write_file(path, {bytes});
}

/// The folder that holds bin/, include/ and lib64/, found from where libjumar.so was loaded.
const std::filesystem::path& sdk_root();

}  // namespace jumar
