// With LD_PRELOAD, gives the name "replicas.test" the addresses in the file that $REPLICAS names.
// A lookup blocks until that file exists.

#include <dlfcn.h>
#include <netdb.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <string>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved names.
extern "C" int getaddrinfo(const char* host, const char* port, const addrinfo* hints, addrinfo** found) {
  const auto real = reinterpret_cast<decltype(&getaddrinfo)>(dlsym(RTLD_NEXT, "getaddrinfo"));
  if (host == nullptr || std::string(host) != "replicas.test") return real(host, port, hints, found);
  const char* path = std::getenv("REPLICAS");
  while (access(path, R_OK) != 0) usleep(10'000);
  std::ifstream file(path);
  *found = nullptr;
  addrinfo** next = found;
  for (std::string address; file >> address && real(address.c_str(), port, hints, next) == 0;) next = &(*next)->ai_next;
  return *found == nullptr ? EAI_NONAME : 0;
}
