#nullable enable

namespace Playcall
{
    using System;

    /// <summary>Why something failed. Up to <see cref="PolicyFailed"/>, the values are the protocol's.</summary>
    public enum Reason
    {
        Unspecified = 0,
        BadInput = 1,
        UnknownPolicy = 2,
        UnknownHandle = 3,
        OutOfStep = 4,
        VersionGone = 5,
        OverLimit = 6,
        Draining = 7,
        PolicyFailed = 8,

        /// <summary>No server can be reached.</summary>
        Unavailable = -1,

        /// <summary>A token or a certificate was not accepted, by the server or by the client.</summary>
        Unauthenticated = -2,
    }

    /// <summary>Every failure that Playcall reports on purpose. The message names the cause.</summary>
    public sealed class PlaycallException : Exception
    {
        public PlaycallException(Reason reason, string message, Exception? cause = null)
            : base(message, cause)
        {
            Reason = reason;
        }

        public Reason Reason { get; }

        internal static PlaycallException BadInput(string message) => new(Reason.BadInput, message);

        /// <summary>An exception gathers a stack trace where it is thrown, so callers cannot share one.</summary>
        internal PlaycallException Copy(string prefix = "") => new(Reason, prefix + Message, InnerException);
    }
}
