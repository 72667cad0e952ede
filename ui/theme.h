/// The look of the window: its colours, fonts and scale.
#pragma once

#include <cstdint>

#include <imgui.h>

#include "ir/op.h"
#include "syntax/highlight.h"

namespace ks::ui {

using Colour = ImU32;

constexpr Colour rgb(uint32_t hex) { return IM_COL32(hex >> 16, (hex >> 8) & 0xFF, hex & 0xFF, 0xFF); }

// The hues follow Okabe and Ito's palette for colour-blind readers, lightened for a dark ground.
// What matters most is also told by a shape or a word.
inline constexpr Colour kBackdrop = rgb(0x0E1014);
inline constexpr Colour kSurface = rgb(0x171A21);
inline constexpr Colour kHeader = rgb(0x1C2029);
inline constexpr Colour kRaised = rgb(0x262B37);
inline constexpr Colour kBorder = rgb(0x343B4A);
inline constexpr Colour kText = rgb(0xDCE1EA);
inline constexpr Colour kMuted = rgb(0x98A2B5);
inline constexpr Colour kFaint = rgb(0x667086);
inline constexpr Colour kAccent = rgb(0x62B5F0);
inline constexpr Colour kGood = rgb(0x45D1B0);  ///< Also what a rewrite added.
inline constexpr Colour kBad = rgb(0xFF8552);   ///< Also what a rewrite removed.
inline constexpr Colour kWarning = rgb(0xEBC961);
inline constexpr Colour kKin = rgb(0xF5DE7A);

Colour colourOf(TokenKind kind);
Colour colourOf(Level level);
Colour fade(Colour colour, float opacity);
/// `amount` of the way from one colour to the other.
Colour mix(Colour from, Colour to, float amount);

enum class Face : uint8_t {
  Text,
  Strong,
  Code,          ///< Its cells are whole pixels wide, which keeps it sharp.
  ZoomableCode,  ///< Its cells grow evenly with its size.
};

inline constexpr float kTextSize = 15;
inline constexpr float kSmallSize = 13;
inline constexpr float kCodeSize = 15;

ImFont* fontOf(Face face);

/// Sets the font until the end of the scope.
class FontScope {
 public:
  FontScope(Face face, float size) { ImGui::PushFont(fontOf(face), size); }
  ~FontScope() { ImGui::PopFont(); }
  FontScope(const FontScope&) = delete;
  FontScope& operator=(const FontScope&) = delete;
};

/// Call this once, before the first frame.
void loadFonts();
/// Call this between frames.
void applyTheme(float scale);
/// A length at the present scale, in whole pixels.
float px(float length);
inline ImVec2 px(float x, float y) { return {px(x), px(y)}; }

}  // namespace ks::ui
