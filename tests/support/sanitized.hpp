#pragma once

// A sanitizer brings its own allocator, whose calls and memory say nothing of the library.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define LAPSRL_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define LAPSRL_SANITIZED
#endif
#endif
