<!-- <sign-in next name> holds an <error> after a failure, and a <provider name label href/> for each one. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="layout.xsl"/>

  <xsl:template match="screen" mode="width">narrow</xsl:template>

  <xsl:template match="screen" mode="content">
    <xsl:apply-templates select="sign-in"/>
  </xsl:template>

  <xsl:template match="sign-in">
    <xsl:for-each select="error">
      <div id="failure">
        <xsl:call-template name="notice">
          <xsl:with-param name="kind" select="'danger'"/>
          <xsl:with-param name="text" select="string()"/>
        </xsl:call-template>
      </div>
    </xsl:for-each>
    <div class="card stack">
      <xsl:apply-templates select="provider"/>
      <xsl:if test="provider"><p class="divider">or</p></xsl:if>
      <xsl:call-template name="password-form"/>
    </div>
  </xsl:template>

  <xsl:template match="provider">
    <a class="button primary wide" href="{@href}">Continue with <xsl:value-of select="@label"/></a>
  </xsl:template>

  <xsl:template name="password-form">
    <form class="stack" method="post" action="/sign-in">
      <input type="hidden" name="next" value="{@next}"/>
      <div class="field">
        <label for="name">Name</label>
        <input id="name" name="name" type="text" value="{@name}" required="required" autocomplete="username"
               autocapitalize="none" spellcheck="false">
          <xsl:if test="@name = '' and not(provider)"><xsl:attribute name="autofocus">autofocus</xsl:attribute></xsl:if>
        </input>
      </div>
      <div class="field">
        <label for="password">Password</label>
        <input id="password" name="password" type="password" required="required" autocomplete="current-password">
          <xsl:if test="@name != ''">
            <xsl:attribute name="autofocus">autofocus</xsl:attribute>
            <xsl:attribute name="aria-describedby">failure</xsl:attribute>
          </xsl:if>
        </input>
      </div>
      <button class="button primary wide">
        <xsl:if test="provider"><xsl:attribute name="class">button wide</xsl:attribute></xsl:if>
        <xsl:text>Sign in</xsl:text>
      </button>
    </form>
  </xsl:template>
</xsl:stylesheet>
