#nullable enable

namespace Playcall
{
    using System;
    using Arrays = System.Collections.Generic.IReadOnlyDictionary<string, System.Array>;

    /// <summary>
    /// A policy that runs inside the game. The property <c>Policy</c> of a class that <c>trainer compile</c> wrote
    /// converts to it. That class uses only the base library's types, so it compiles without this client.
    /// </summary>
    public sealed class LocalPolicy
    {
        private LocalPolicy(byte[] spec, string digest, Func<Arrays, Arrays> step)
        {
            (Spec, Digest, Step) = (spec, digest, step);
        }

        /// <summary>The protocol's PolicySpec.</summary>
        internal byte[] Spec { get; }

        /// <summary>The SHA-256 digest of the policy file, in hexadecimal.</summary>
        internal string Digest { get; }

        /// <summary>One agent's step, from the graph's inputs to its outputs, by their names.</summary>
        internal Func<Arrays, Arrays> Step { get; }

        public static implicit operator LocalPolicy((byte[] Spec, string Digest, Func<Arrays, Arrays> Step) policy) =>
            new(policy.Spec, policy.Digest, policy.Step);
    }
}
