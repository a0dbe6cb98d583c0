#nullable enable

namespace Playcall.Wire
{
    using System;

    /// <summary>Bytes that keep their memory when cleared, so that a steady frame allocates none.</summary>
    internal sealed class ByteBuffer
    {
        private byte[] _bytes = Array.Empty<byte>();

        public int Length { get; set; }

        public Span<byte> Span => _bytes.AsSpan(0, Length);

        public ReadOnlyMemory<byte> Memory => _bytes.AsMemory(0, Length);

        /// <summary>The free space after the contents, grown to at least <paramref name="count"/> bytes.</summary>
        public Memory<byte> Reserve(int count)
        {
            if (_bytes.Length - Length < count)
            {
                Array.Resize(ref _bytes, Math.Max(Length + count, 2 * _bytes.Length));
            }
            return _bytes.AsMemory(Length);
        }

        /// <summary>Adds bytes for the caller to fill.</summary>
        public Span<byte> Extend(int count)
        {
            var added = Reserve(count).Span[..count];
            Length += count;
            return added;
        }

        public void Append(ReadOnlySpan<byte> bytes) => bytes.CopyTo(Extend(bytes.Length));

        public void Assign(ReadOnlySpan<byte> bytes)
        {
            Length = 0;
            Append(bytes);
        }
    }
}
