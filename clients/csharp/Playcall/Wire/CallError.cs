#nullable enable

namespace Playcall.Wire
{
    using System;
    using System.Collections.Generic;
    using System.Text.RegularExpressions;
    using Playcall.Wire.Fields;

    /// <summary>A server's refusal of one call.</summary>
    internal sealed class CallError
    {
        // A game never sees the messages that its agents share, so their row numbers would mean nothing to it.
        private static readonly Regex RowNumbers = new(@" in rows? \d+(, \d+)*( and \d+ more)?");

        public CallError(ReadOnlySpan<byte> message)
        {
            for (var reader = new ProtoReader(message); reader.Next();)
            {
                if (reader.Field == CallErrorField.Rows)
                {
                    reader.AddTo(Rows);
                }
            }
            var reason = (Reason)ProtoReader.Find(message, CallErrorField.Reason).Varint;
            var text = ProtoReader.Find(message, CallErrorField.Message).String;
            Exception = new PlaycallException(reason, RowNumbers.Replace(text, ""));
        }

        public PlaycallException Exception { get; }

        /// <summary>The rows at fault, or none if the server does not say.</summary>
        public List<uint> Rows { get; } = new();
    }
}
