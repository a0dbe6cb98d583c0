#nullable enable

namespace Playcall.Local
{
    /// <summary>The uniform numbers behind a sampled action, by the hash that docs/protocol.md defines.</summary>
    internal static class Noise
    {
        private const ulong Gamma = 0x9E3779B97F4A7C15;

        public static void Fill(float[] numbers, ulong seed, ulong stepNumber)
        {
            unchecked
            {
                var step = Mix(Mix(seed + Gamma) + (stepNumber * Gamma));
                for (var i = 0; i < numbers.Length; i++)
                {
                    numbers[i] = ((int)(Mix(step + ((ulong)(i + 1) * Gamma)) >> 41) + 0.5f) / (1 << 23);
                }
            }
        }

        /// <summary>The SplitMix64 finaliser.</summary>
        private static ulong Mix(ulong bits)
        {
            bits = unchecked((bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9);
            bits = unchecked((bits ^ (bits >> 27)) * 0x94D049BB133111EB);
            return bits ^ (bits >> 31);
        }
    }
}
