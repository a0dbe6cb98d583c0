#nullable enable

namespace Playcall.Agents
{
    using System;
    using System.Buffers.Text;
    using System.Globalization;
    using System.Text;
    using Playcall.Wire;

    /// <summary>An agent's key as the text that a server records. Integers and strings allocate nothing.</summary>
    internal static class KeyText
    {
        // A server keeps 128 characters, each of which is one or two chars.
        private const int MaxChars = 256;
        private const int MaxDigits = 20;

        public static void Write<TKey>(TKey key, ByteBuffer text)
        {
            text.Length = 0;
            if (key switch { int small => small, long large => large, _ => default(long?) } is { } number)
            {
                Utf8Formatter.TryFormat(number, text.Reserve(MaxDigits).Span, out var written);
                text.Length = written;
                return;
            }
            var chars = Convert.ToString(key, CultureInfo.InvariantCulture).AsSpan();
            chars = chars[..Math.Min(chars.Length, MaxChars)];
            Encoding.UTF8.GetBytes(chars, text.Extend(Encoding.UTF8.GetByteCount(chars)));
        }
    }
}
