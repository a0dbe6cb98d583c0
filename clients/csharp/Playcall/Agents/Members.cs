#nullable enable

namespace Playcall.Agents
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Runtime.InteropServices;
    using Playcall.Wire;

    /// <summary>
    /// An observation or an action as the game gave it. It is encoded as a row: the policy's members end to end, in the
    /// policy's order and types. Each method that encodes returns what is wrong, or null.
    /// </summary>
    internal sealed class Members
    {
        // Members past `_count` are kept for their memory.
        private readonly List<Member> _members = new();
        private int _count;

        public void Clear() => _count = 0;

        public void Set<T>(string name, DataType type, ReadOnlySpan<T> values)
            where T : struct
        {
            var member = Find(name ?? throw new ArgumentNullException(nameof(name)));
            if (member == null)
            {
                if (_count == _members.Count)
                {
                    _members.Add(new Member());
                }
                member = _members[_count++];
            }
            (member.Name, member.Type) = (name, type);
            member.Data.Assign(MemoryMarshal.AsBytes(values));
        }

        public void CopyFrom(Members other)
        {
            Clear();
            for (var i = 0; i < other._count; i++)
            {
                Set<byte>(other._members[i].Name, other._members[i].Type, other._members[i].Data.Span);
            }
        }

        /// <summary>Pads each list, adds its count, and drops what is critic-only.</summary>
        public string? EncodeObservation(Policy policy, Span<byte> row)
        {
            var ignored = 0;
            for (var i = 0; i < policy.CriticOnly.Count; i++)
            {
                ignored += Find(policy.CriticOnly[i].Name) == null ? 0 : 1;
            }
            return Encode("observation", policy.SentObservations, _count - ignored, policy.Name, row);
        }

        public string? EncodeAction(Policy policy, Span<byte> row) =>
            Encode("action", policy.Actions, _count, policy.Name, row);

        private static string? Convert(Member? member, TensorSpec space, string policy, Span<byte> row)
        {
            var values = member == null ? default : new Tensor(member.Type, member.Data.Span);
            var (length, size) = (values.Length, Tensor.SizeOf(space.DataType));
            var target = row.Slice(space.Offset, space.Bytes);
            if (space.Count is { } count)
            {
                var (most, width) = (space.Shape[0], space.Length / space.Shape[0]);
                if (length % width != 0 || length > space.Length)
                {
                    var given = length % width == 0 ? $"{length / width} rows" : $"length {length}";
                    return $"has {given}, but policy \"{policy}\" takes up to {most} rows of {width} numbers";
                }
                Tensor.Write(length / width, count.DataType, row[count.Offset..]);
                target[(length * size)..].Clear();
            }
            else if (length != space.Length)
            {
                var taken = $"{space.Length}, in shape [{string.Join(", ", space.Shape)}]";
                return $"has length {length}, but policy \"{policy}\" takes {taken}";
            }
            if (member?.Type == space.DataType)
            {
                member.Data.Span.CopyTo(target);
                return null;
            }
            var converted = new Tensor(space.DataType, target);
            for (var i = 0; i < length; i++)
            {
                Tensor.Write(values[i], space.DataType, target[(i * size)..]);
                if (space.DataType is not (DataType.Float32 or DataType.Float64) && converted[i] != values[i])
                {
                    return FormattableString.Invariant($"holds {values[i]}, which does not fit {space.DataType}");
                }
            }
            return null;
        }

        private static string Outline(IEnumerable<string> names) => names.SequenceEqual(Enumerable.Repeat("", 1))
            ? "is one array"
            : $"has the members {TensorSpec.Quote(names)}";

        /// <summary>Exactly <paramref name="given"/> members must find their space.</summary>
        private string? Encode(string role, IReadOnlyList<TensorSpec> spaces, int given, string policy, Span<byte> row)
        {
            for (var i = 0; i < spaces.Count; i++)
            {
                var space = spaces[i];
                var member = Find(space.Name) ?? (spaces.Count == 1 ? Find("") : null);
                if (member == null && space.Count == null)
                {
                    return Mismatch(role, spaces, policy);
                }
                given -= member == null ? 0 : 1;
                if (Convert(member, space, policy, row) is { } fault)
                {
                    return $"{space.Label(role)} {fault}";
                }
            }
            return given == 0 ? null : Mismatch(role, spaces, policy);
        }

        private string Mismatch(string role, IReadOnlyList<TensorSpec> spaces, string policy)
        {
            var given = Outline(_members.Take(_count).Select(each => each.Name));
            return $"{role} {given}, but that of policy \"{policy}\" {Outline(spaces.Select(each => each.Name))}";
        }

        private Member? Find(string name)
        {
            for (var i = 0; i < _count; i++)
            {
                if (_members[i].Name == name)
                {
                    return _members[i];
                }
            }
            return null;
        }

        private sealed class Member
        {
            public string Name { get; set; } = "";

            public DataType Type { get; set; }

            public ByteBuffer Data { get; } = new();
        }
    }
}
